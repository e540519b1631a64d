"""The report: one HTML page that stands alone, for a reader who knows none of the field's terms.

`answers` and `cautions` word its first screen, `scorecard` and `charts` lay out its figures, and
the templates hold the rest. Its style and its script are set into the page.
"""

import base64
import hashlib
from importlib.resources import files

from stylecode.analysis.lookup import DESCRIBED
from stylecode.analysis.report import Report
from stylecode.core.scale import percent
from stylecode.errors import counted
from stylecode.render.document import span
from stylecode.render.report import answers, cautions, charts, scorecard, words
from stylecode.render.views import wording
from stylecode.render.writers.text import printable


def html(result: Report) -> str:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters |= {"percent": percent, "span": span, "count": "{:,}".format}
    environment.filters |= {"counted": counted}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.globals |= {"answers": answers, "cautions": cautions, "charts": charts}
    environment.globals |= {"scorecard": scorecard, "words": words, "wording": wording, "zip": zip}
    style, script = (
        (files(__name__) / name).read_text("utf-8") for name in ("page.css", "page.js")
    )
    return environment.get_template("page.html").render(
        report=result,
        described=DESCRIBED,
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
