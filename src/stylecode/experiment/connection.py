"""One HTTP request to the endpoint that the user named, and to no other place.

Redirects are not followed. Of the environment, only the key, the certificates to trust and a proxy
for HTTPS count. Such a proxy carries the notes but cannot read them.
"""

import base64
import ipaddress
import json
import os
import re
import ssl
from dataclasses import dataclass
from http.client import HTTPException
from urllib import request
from urllib.parse import SplitResult, unquote, urlsplit

from stylecode.errors import InputError
from stylecode.experiment.endpoint import Endpoint
from stylecode.version import VERSION

_HOST = r"\[[\da-f:]+\]|[\w-]{1,63}(\.[\w-]{1,63})*\.?"
_ADDRESS = rf"(?ai)https?://([^/@\s]*@)?({_HOST})(:\d+)?([/?][!-~]*)?"
_PATH = "/chat/completions"


@dataclass(frozen=True)
class Response:
    status: int
    body: bytes
    retry_after: float | None = None  # seconds


class NoResponse(Exception):
    """The message says why."""


class Connection:
    def __init__(self, settings: Endpoint) -> None:
        if not settings.endpoint or not settings.name:
            raise InputError(
                "Name the endpoint and the model: --endpoint URL --model NAME. Notes are sent "
                "there, so there is no default."
            )
        parts = _parts_of(settings.endpoint)
        self.address = parts._replace(path=f"{parts.path}/").geturl()
        host = parts.netloc.rpartition("@")[2]
        self._url = parts._replace(netloc=host, path=parts.path + _PATH).geturl()
        self._settings = settings
        self._headers = {
            "Content-Type": "application/json",
            "User-Agent": f"stylecode/{VERSION}",
            **_credentials(parts, settings.key_variable),
        }
        self._opener = request.OpenerDirector()
        self._opener.add_handler(request.ProxyHandler(proxies_for(parts)))
        self._opener.add_handler(
            request.HTTPSHandler(context=ssl.create_default_context())
            if parts.scheme == "https"
            else request.HTTPHandler()
        )

    def post(self, prompt: str) -> Response:
        settings = self._settings
        messages = [{"role": "user", "content": prompt}]
        data = json.dumps(settings.parameters | {"model": settings.name, "messages": messages})
        sent = request.Request(self._url, data.encode(), self._headers)
        try:
            with self._opener.open(sent, timeout=settings.timeout) as response:
                wait = response.headers.get("Retry-After", "")
                seconds = float(wait) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", wait) else None
                return Response(response.status, response.read(), seconds)
        except (OSError, HTTPException) as error:
            if isinstance(getattr(error, "reason", None), ssl.SSLCertVerificationError):
                raise InputError(
                    "The endpoint's certificate is not trusted. Check its address, or name your "
                    "organisation's certificates in SSL_CERT_FILE."
                ) from None
            is_late = isinstance(error, TimeoutError)  # once connected; before, it is wrapped
            raise NoResponse("timed out" if is_late else "the connection failed") from None


def _parts_of(endpoint: str) -> SplitResult:
    """The address in one spelling, since stored replies are found by it."""
    try:
        parts = urlsplit(endpoint)
        is_usual_port = parts.port == {"http": 80, "https": 443}.get(parts.scheme)
    except ValueError:
        endpoint = ""
    if not re.fullmatch(_ADDRESS, endpoint):
        raise InputError("The endpoint must be an address, such as http://localhost:8000/v1.")
    user, at, host = parts.netloc.rpartition("@")
    host = host.rpartition(":")[0] if is_usual_port else host
    path = parts.path.rstrip("/").removesuffix(_PATH)
    return parts._replace(netloc=user + at + host.lower(), path=path, fragment="")


def _credentials(parts: SplitResult, variable: str) -> dict[str, str]:
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{variable} holds characters that no key has.")
    if parts.username:
        login = unquote(f"{parts.username}:{parts.password or ''}")
        return {"Authorization": f"Basic {base64.b64encode(login.encode()).decode()}"}
    # Azure's versioned API takes a key under a name of its own, and only a signed token as Bearer.
    if key and "api-version=" in parts.query and not key.startswith("eyJ"):
        return {"api-key": key}
    return {"Authorization": f"Bearer {key}"} if key else {}


def proxies_for(parts: SplitResult) -> dict[str, str]:
    """The environment's proxy, for an encrypted connection to another machine."""
    try:
        address = ipaddress.ip_address(parts.hostname or "")
        is_local = address.is_loopback or address.is_unspecified
    except ValueError:
        is_local = f".{parts.hostname}".endswith(".localhost")
    proxy = request.getproxies().get("https")
    return {"https": proxy} if proxy and parts.scheme == "https" and not is_local else {}
