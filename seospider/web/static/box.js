// Puts a search box with completion where its script tag stands on another site's page.
// A shadow root keeps that page's styles and ours apart, and our form out of any form of theirs.
(() => {
  const script = document.currentScript, at = (path) => new URL(path, script.src).href;
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const isEnglish = /^en/i.test(script.dataset.lang ?? "");
  const label = isEnglish ? "Search" : "搜索";

  const form = make("form", { action: at("."), acceptCharset: "utf-8", role: "search", target: "_top" });
  form.dataset.complete = at("api/complete");
  form.append(
    make("input", { type: "search", name: "q", maxLength: 500, autocomplete: "off", ariaLabel: label, placeholder: script.dataset.placeholder ?? "" }),
    ...["site", "lang"].flatMap((name) => (script.dataset[name]?.match(/[^\s,，]+/g) ?? []).map((value) => make("input", { type: "hidden", name, value }))),
    make("button", { textContent: label }),
    make("ul", { id: "completions", role: "listbox", ariaLabel: isEnglish ? "Suggestions" : "搜索建议", hidden: true }),
  );
  const host = make("div", { className: "seospider-box" });
  const sheets = ["static/box.css", "theme.css"].map((path) => make("link", { rel: "stylesheet", href: at(path) }));
  host.attachShadow({ mode: "open" }).append(...sheets, form);

  // The list opens above the whole page, since a header often clips what overflows it.
  const list = form.lastChild, GAP = 4, ROOM = 280; // pixels, the last for a whole list
  list.popover = "manual";
  const follow = () => {
    const { left, top, bottom, width } = form.getBoundingClientRect();
    const { clientHeight } = document.compatMode === "BackCompat" ? document.body : document.documentElement;
    const below = clientHeight - bottom, opensUp = below < ROOM && top > below;
    Object.assign(list.style, {
      left: `${left}px`,
      width: `${width}px`,
      top: opensUp ? "auto" : `${bottom + GAP}px`,
      bottom: opensUp ? `${clientHeight - top + GAP}px` : "auto",
      maxHeight: `${(opensUp ? top : below) - 2 * GAP}px`,
    });
    if (list.isConnected) list.togglePopover?.(!list.hidden);
  };
  new MutationObserver(follow).observe(list, { attributeFilter: ["hidden"] });
  addEventListener("scroll", () => list.hidden || follow(), { capture: true, passive: true });

  const place = () => (script.closest("head") ? document.body.prepend(host) : script.before(host));
  if (document.body) place();
  else addEventListener("DOMContentLoaded", place);
  import(at("static/completion.js")).then(({ addCompletion }) => addCompletion(form));
})();
