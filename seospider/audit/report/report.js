// Filters, sorts and pages the embedded lists. The address holds all that the reader has chosen,
// and the page is drawn from that alone. No text from the lists passes through HTML.
const data = JSON.parse(document.getElementById("data").textContent);
const ROWS_A_PAGE = 25, PAGES_LISTED = 50, ROWS_PRINTED = 200, PAGES_PRINTED = 20;

const rows = data.rows.map(([kind, change, count, subject, evidence, pages, notes, related, importance]) => {
  const [id, name, severity] = data.kinds[kind];
  return {
    kind: id, name, severity, change, count, subject, evidence, importance,
    pages: data.lists[pages], notes: data.lists[notes], related: data.lists[related],
  };
});

// Chinese in a URL is shown as Chinese, but an address bar copies it as escapes.
function readable(text) {
  return text.replace(/(%[89a-f][0-9a-f])+/gi, run => {
    try { return /\p{C}/u.test(decodeURIComponent(run)) ? run : decodeURIComponent(run); } catch { return run; }
  });
}

const searchable = data.texts.map(text => readable(text).toLowerCase());
const siteOf = number => data.texts[number].split("/")[2] ?? data.texts[number];
const figure = number => Math.round(number).toLocaleString("en");
const say = (phrase, ...numbers) => data.words[phrase].replace(/{(\d?)}/g, (_, n) => figure(numbers[+n]));

function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), className && {className});
  element.append(...children.filter(Boolean));
  return element;
}

function link(number) {
  const url = data.texts[number], anchor = make("a", "", readable(url));
  if (/^https?:\/\//.test(url)) anchor.href = url;
  return anchor;
}

const chosen = () => new URLSearchParams(location.hash.slice(1));

// Typing on in one box replaces the present entry of the history, so that Back undoes all of it.
function choose(changes, box = null) {
  const state = chosen();
  for (const [name, value] of Object.entries(changes)) value ? state.set(name, value) : state.delete(name);
  history[box && history.state?.box === box ? "replaceState" : "pushState"]({box}, "", `#${state}`);
  draw();
}

function urlList(label, urls, notes, printing) {
  const list = make("ol"), details = make("details", "", make("summary", "", label), list);
  const item = (url, place) => make("li", "", link(url), place in notes && make("bdi", "note", data.texts[notes[place]]));
  function show(limit) {
    list.replaceChildren();
    urls.slice(0, limit).forEach((url, place) => list.append(item(url, place)));
    if (urls.length <= limit) return;
    const more = printing ? make("span", "note", say("and_more", urls.length - limit)) : make("button", "", say("show_all", urls.length));
    more.onclick = () => show(Infinity);
    list.append(make("li", "more", more));
  }
  details.open = printing;
  if (printing) show(PAGES_PRINTED);
  else details.ontoggle = () => show(details.open ? PAGES_LISTED : 0);
  return details;
}

function findingRow(row, printing) {
  const isOwnPage = row.count === 1 && row.pages.length === 1 && row.pages[0] === row.subject;
  return make("tr", `${row.severity} ${row.change}`,
    make("td", "", make("b", "", row.name), make("span", "badge", data.words[row.severity]),
      row.change && make("span", "badge change", data.words[row.change])),
    make("td", "", link(row.subject), make("p", "", make("bdi", "", data.texts[row.evidence])),
      !isOwnPage && urlList(say("to_edit", row.pages.length), row.pages, row.notes, printing),
      row.related.length && urlList(data.words[row.kind] ?? data.words.linked_from, row.related, [], printing)),
    make("td", "", figure(row.pages.length)),
    make("td", "", figure(row.importance)));
}

function siteRow([site, parts]) {
  const item = document.getElementById("site-row").content.firstElementChild.cloneNode(true);
  const [name, bar, weight] = item.children;
  let total = 0;
  parts.forEach((part, place) => {
    bar.children[place].setAttribute("x", `${total}%`);
    bar.children[place].setAttribute("width", `${part}%`);
    total += part;
  });
  name.textContent = site;
  weight.textContent = (total / 100).toFixed(2);
  return item;
}

// Returns the items of the chosen page.
function paginate(area, items, size) {
  const pager = area.querySelector(".pager"), [previous, field, next] = pager.children;
  const pages = Math.ceil(items.length / size);
  const page = Math.max(1, Math.min(Math.trunc(chosen().get(field.name)) || 1, pages));
  const start = (page - 1) * size, shown = items.slice(start, start + size);
  area.querySelector("output").textContent =
    items.length ? say("range", start + 1, start + shown.length, items.length) : say("no_match");
  function turnTo(number) {
    choose({[field.name]: number});
    if (area.getBoundingClientRect().top < 0) area.scrollIntoView();
  }
  Object.assign(field, {value: page, max: pages, onchange: () => turnTo(field.value)});
  Object.assign(previous, {disabled: page === 1, onclick: () => turnTo(page - 1)});
  Object.assign(next, {disabled: page >= pages, onclick: () => turnTo(page + 1)});
  pager.hidden = pages < 2;
  return shown;
}

// Each compares in the order of a first click. The rows come in the order of their kinds.
const ORDERS = new Map(Object.entries({
  kind: () => 0,
  url: (a, b) => searchable[a.subject] < searchable[b.subject] ? -1 : +(searchable[a.subject] > searchable[b.subject]),
  pages: (a, b) => b.pages.length - a.pages.length,
  importance: (a, b) => b.importance - a.importance,
}));

// With only the pages that one site can edit.
function onSite(row, site) {
  const isKept = (_, place) => siteOf(row.pages[place]) === site, pages = row.pages.filter(isKept);
  return {...row, pages, notes: row.notes.filter(isKept), count: Math.min(row.count, pages.length)};
}

function chosenRows(state) {
  const wanted = readable(state.get("q") ?? "").trim().toLowerCase(), site = state.get("site");
  const has = number => searchable[number].includes(wanted);
  const kept = (site ? rows.map(row => onSite(row, site)) : rows).filter(row =>
    ["kind", "severity", "change"].every(name => !state.get(name) || state.get(name) === row[name])
    && row.count
    && (`${row.kind} ${row.name}`.toLowerCase().includes(wanted)
      || [[row.subject, row.evidence], row.pages, row.notes, row.related].some(list => list.some(has))));
  const sort = state.get("sort") ?? "kind";
  kept.sort(ORDERS.get(sort.replace("-", "")) ?? ORDERS.get("kind"));
  return sort.startsWith("-") ? kept.reverse() : kept;
}

function firstOfEachKind(kept) {
  const seen = {};
  return kept.filter(row => (seen[row.kind] = (seen[row.kind] ?? 0) + 1) <= ROWS_PRINTED);
}

function drawFindings(area, state, printing) {
  const kept = chosenRows(state), onScreen = paginate(area, kept, ROWS_A_PAGE);
  const shown = printing ? firstOfEachKind(kept) : onScreen;
  const all = rows.reduce((sum, row) => sum + row.count, 0);
  const printed = shown.reduce((sum, row) => sum + Math.min(row.count, PAGES_PRINTED), 0);
  const filters = [...area.querySelectorAll(".filters > *")].filter(control => control.value)
    .map(control => control.selectedOptions?.[0].text ?? control.value);
  document.body.classList.toggle("filtered", filters.length > 0);
  area.querySelector("tbody").replaceChildren(...shown.map(row => findingRow(row, printing)));
  document.getElementById("print-note").textContent =
    (filters.length ? `${data.words.filtered}${filters.join(" · ")}. ` : "")
    + (printed === all ? say("printed_all", all) : say("printed_some", printed, all, all - printed));
  const sort = state.get("sort") ?? "kind";
  for (const heading of area.querySelectorAll("th")) {
    const name = heading.dataset.sort, isText = name === "kind" || name === "url";
    heading.ariaSort = sort.replace("-", "") !== name ? null : isText === (sort === name) ? "ascending" : "descending";
    heading.onclick = () => choose({sort: sort === name ? `-${name}` : name, page: ""});
  }
}

function drawSites(area, state, printing) {
  const wanted = (state.get("sites") ?? "").trim().toLowerCase();
  const shown = paginate(area, data.sites.filter(([site]) => site.includes(wanted)), data.sitesAPage);
  area.querySelector("ul").replaceChildren(...(printing ? data.sites : shown).map(siteRow));
}

const controls = document.querySelectorAll("[type=search], select");
const findings = document.getElementById("findings"), sites = document.querySelector("#sites .pager")?.closest("#sites");

function draw(printing = false) {
  const state = chosen();
  for (const control of controls) {
    const value = state.get(control.name) ?? "";
    if (control.value !== value) control.value = value;  // or an input method would lose its place
  }
  if (findings) drawFindings(findings, state, printing);
  if (sites) drawSites(sites, state, printing);
}

for (const control of controls) {
  const page = control.name === "sites" ? "sites-page" : "page";
  control.oninput = () => choose({[control.name]: control.value, [page]: ""}, control.type === "search" ? control.name : null);
}
for (const kind of document.querySelectorAll(".priorities h3 a")) kind.onclick = () => findings.scrollIntoView();
for (const event of ["hashchange", "pageshow", "afterprint"]) addEventListener(event, () => draw());
addEventListener("beforeprint", () => draw(true));
if (findings) findings.hidden = false;
draw();
