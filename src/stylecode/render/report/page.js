"use strict";
// Sorting, searching and filtering. The page reads without them. Users' text goes in only as text.
const byId = id => document.getElementById(id);
const collator = new Intl.Collator("en", { numeric: true });
const grouped = number => number.toLocaleString("en");
const bare = text => text.toLowerCase().replaceAll(".", "");
const wordsIn = input => bare(input.value).split(/\s+/).filter(Boolean);
const compare = (a, b) => (typeof a === "number" ? a - b : collator.compare(a, b));

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

// Make a button of each heading. Numbers sort from the highest first, and text from A.
function sortOnClick(table, sort) {
  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    const button = element("button", "");
    button.append(heading.firstChild);
    heading.prepend(button);
    button.addEventListener("click", () => {
      const isNumber = "number" in heading.dataset;
      const was = heading.getAttribute("aria-sort");
      const isDown = was ? was === "ascending" : isNumber;
      headings.forEach(each => each.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", isDown ? "descending" : "ascending");
      sort(column, isDown ? -1 : 1, isNumber);
    });
  });
}

function sortRows(table) {
  const body = table.tBodies[0];
  if (body.rows.length < 2) return;
  sortOnClick(table, (column, direction, isNumber) => {
    const key = row => {
      const text = row.cells[column].textContent.trim();
      return isNumber ? parseFloat(text.replaceAll(",", "")) || 0 : text;
    };
    body.append(...[...body.rows].sort((a, b) => direction * compare(key(a), key(b))));
  });
}

// Show the first of what `find` gives, and more on request. Returns a function that starts afresh.
function paged(name, page, find, show) {
  const more = byId(`${name}-more`), controls = more.closest("section").querySelector(".controls");
  let limit;
  function draw() {
    const found = find(), shown = found.slice(0, limit);
    show(shown);
    byId(`${name}-count`).textContent = found.length
      ? `Showing ${grouped(shown.length)} of ${grouped(found.length)}.`
      : `No ${name} matches.`;
    more.hidden = shown.length === found.length;
  }
  function restart() {
    limit = page;
    draw();
  }
  more.addEventListener("click", () => {
    limit += 50;
    draw();
  });
  controls.addEventListener("input", restart);
  controls.hidden = false;
  restart();
  return restart;
}

function lookUpCodes(table) {
  const codes = JSON.parse(byId("code-data").textContent), system = byId("code-system");
  let order = (a, b) => b[2] + b[3] - a[2] - a[3];
  function find() {
    const words = wordsIn(byId("code-search")), at = system.selectedIndex;
    return codes
      .filter(([code, said]) => words.every(word => bare(`${code} ${said}`).includes(word)))
      .map(([code, said, reference, missed, extra]) => [code, reference, missed[at], extra[at], said])
      .sort(order);
  }
  function row([code, reference, missed, extra, said]) {
    const line = element("tr", ""), name = element("td", "");
    name.append(element("b", code), " ", element("small", said));
    line.append(name, ...[reference, missed, extra].map(n => element("td", grouped(n), "n")));
    return line;
  }
  const restart = paged("code", Number(table.dataset.page), find, shown => {
    table.caption.textContent = system.value;
    table.tBodies[0].replaceChildren(...shown.map(row));
  });
  sortOnClick(table, (column, direction) => {
    order = (a, b) => direction * compare(a[column], b[column]);
    restart();
  });
}

function filterEncounters(list) {
  const all = [...list.children].map(node => ({
    node,
    text: bare([...node.querySelectorAll("b")].map(each => each.textContent).join(" ")),
    causes: node.dataset.causes.split(" ").filter(Boolean).map(each => each.split(":")),
  }));
  function find() {
    const words = wordsIn(byId("encounter-search"));
    const system = byId("encounter-system").value, cause = byId("encounter-cause").value;
    const fits = ([whose, which]) => (!system || whose === system) && (!cause || which === cause);
    return all
      .filter(each => words.every(word => each.text.includes(word)))
      .filter(each => !(system || cause) || each.causes.some(fits));
  }
  paged("encounter", Number(list.dataset.page), find, shown => {
    const chosen = new Set(shown);
    all.forEach(each => (each.node.hidden = !chosen.has(each)));
  });
}

// Paper cannot be opened, so the costliest cause of each system prints with its codes.
addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll(".cause:first-of-type:not([open])");
  closed.forEach(each => (each.open = true));
  addEventListener("afterprint", () => closed.forEach(each => (each.open = false)), { once: true });
});
document.querySelectorAll("table.sortable").forEach(sortRows);
document.querySelectorAll("#code-table").forEach(lookUpCodes);
document.querySelectorAll("#encounter-list").forEach(filterEncounters);
