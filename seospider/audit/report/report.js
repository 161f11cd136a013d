// Pages through the embedded lists and filters them. Their text never passes through HTML.
const data = JSON.parse(document.getElementById("data").textContent);
const blank = id => document.getElementById(id).content.firstElementChild.cloneNode(true);

function link(url) {
  const anchor = document.createElement("a");
  anchor.textContent = url;
  if (/^https?:\/\//.test(url)) anchor.href = url;
  return anchor;
}

function findingRow(row, relation) {
  const [url, evidence, ...related] = row.map(number => data.texts[number]);
  const item = blank("finding-row"), [anchor, paragraph, details] = item.children;
  anchor.replaceWith(link(url));
  paragraph.textContent = evidence;
  details.hidden = !related.length;
  details.firstChild.textContent = relation;
  details.append(...related.map(link));
  return item;
}

function siteRow([site, parts]) {
  const item = blank("site-row"), [name, bar, weight] = item.children;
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

function paginate(listing, rows, draw) {
  const pager = listing.querySelector(".pager"), [previous, field, next] = pager.children;
  const pages = Math.ceil(rows.length / data.pageSize);
  function show(wanted) {
    const page = Math.max(1, Math.min(Math.trunc(wanted), pages));
    const start = (page - 1) * data.pageSize, shown = rows.slice(start, start + data.pageSize);
    const figures = [start + 1, start + shown.length, rows.length];
    listing.querySelector("ul").replaceChildren(...shown.map(draw));
    listing.querySelector("output").textContent =
      data.range.replace(/{(\d)}/g, (_, place) => figures[place].toLocaleString("en"));
    field.value = page;
    previous.disabled = page === 1;
    next.disabled = page === pages;
    previous.onclick = () => show(page - 1);
    next.onclick = () => show(page + 1);
  }
  field.max = pages;
  field.onchange = () => show(Number(field.value));
  listing.hidden = !rows.length;
  pager.hidden = pages < 2;
  show(1);
}

// The lists show Chinese in a URL as Chinese, but an address bar copies it as escapes.
function readable(text) {
  return text.replace(/(%[89a-f][0-9a-f])+/gi, run => {
    try { return decodeURIComponent(run); } catch { return run; }
  });
}

function filterable(id, refill) {
  const area = document.getElementById(id), box = area?.querySelector("[type=search]");
  if (!box) return;
  box.hidden = false;
  box.oninput = () => {
    const wanted = readable(box.value.trim()).toLowerCase();
    const listings = [...area.querySelectorAll(".listing")];
    refill(listings, text => !wanted || text.toLowerCase().includes(wanted));
    area.querySelector(".no-match").hidden = listings.some(listing => !listing.hidden);
  };
  box.oninput();
  return box;
}

filterable("sites", ([listing], matches) =>
  paginate(listing, data.sites.filter(([site]) => matches(site)), siteRow));

const filter = filterable("findings", (listings, matches) => {
  const matched = data.texts.map(matches);
  for (const listing of listings) {
    const all = data.findings[listing.id];
    const named = matches(listing.id) || matches(listing.querySelector("h3 span").textContent);
    const rows = named ? all : all.filter(row => row.some(number => matched[number]));
    paginate(listing, rows, row => findingRow(row, listing.dataset.relation));
  }
});

// A kind that the filter has hidden could not be jumped to.
document.querySelector(".priorities")?.addEventListener("click", event => {
  if (!event.target.hash) return;
  filter.value = "";
  filter.oninput();
});

addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details:not([open])");
  closed.forEach(details => details.open = true);
  addEventListener("afterprint", () => closed.forEach(details => details.open = false), {once: true});
});
