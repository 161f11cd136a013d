// Runs in every rendered page before the page's own scripts. tab.py calls what it defines.
(() => {
  const NEXT_WORDS = /^\P{L}*([下后後]一?[页頁]|(点击)?(加载|载入|显示|查看)更多|next( page)?|load more)\P{L}*$/iu;
  const NEXT_SIGN = /^[>›»＞]$/;
  const NEXT_NAME = /(^|[^a-z])next(page)?($|[^a-z])/i;
  const PAGER_NAME = /pag(e[rs]?\b|in|e[_-]?(bar|box|div|nav|list))|laypage|fenye/i;
  const PAGER_WORDS = /^\P{L}*([上下首尾末前后後]一?[页頁]|第一页|最后一页|跳转|go|prev(ious)?|next|first|last)?\P{L}*$/iu;
  const WAITING = /加载中|正在加载|请稍[候后等]|loading/i;
  const CONTROLS = "a, button, input, li, span, div, i, img";
  const ROW = 8; // characters, from which a text names one row and not a menu's item
  const LONGEST_ROW = 500; // characters; a larger element only listens for its children
  const MOST_CLICKABLES = 100;

  const listening = new WeakSet();
  let clickables = new Map();
  let probing = false; // whether we click only to learn where a click leads
  let turning = false;
  let destination = null;

  const { addEventListener, removeEventListener } = EventTarget.prototype;
  EventTarget.prototype.addEventListener = function (type, ...rest) {
    if (type === "click" && this instanceof Element) listening.add(this);
    return addEventListener.call(this ?? window, type, ...rest);
  };
  // A router replaces the list at the first click. Its other rows must still answer to theirs.
  EventTarget.prototype.removeEventListener = function (type, ...rest) {
    if (!(probing && type === "click")) removeEventListener.call(this ?? window, type, ...rest);
  };

  const note = (url) => (destination ??= new URL(url, document.baseURI).href);
  window.open = (url) => (url && note(url), null);
  const { click } = HTMLElement.prototype;
  HTMLAnchorElement.prototype.click = function () {
    if (isLink(this)) note(this.href);
    click.call(this);
  };
  navigation.addEventListener("navigate", (event) => {
    const leaves = !event.destination.sameDocument && !event.formData;
    if (probing || (turning && leaves)) {
      if (!event.formData && !event.destination.url.endsWith("#")) note(event.destination.url);
      event.preventDefault();
    }
  });

  const all = (selector) => [...document.querySelectorAll(selector)];
  const textOf = (element) => element.textContent.replace(/\s+/g, " ").trim();
  const nameOf = (element) => `${element.id} ${element.getAttribute("class") ?? ""}`;
  const wordingOf = (element) =>
    textOf(element) ||
    ["value", "title", "aria-label", "alt"].map((name) => element.getAttribute(name)).find(Boolean) ||
    "";
  const isLink = (element) =>
    element.matches("a[href]") && !/^\s*(javascript:|#(?!!?\/.)|$)/i.test(element.getAttribute("href"));
  const isInLink = (element) => !!element.closest("a") && isLink(element.closest("a"));
  const around = (element, levels) =>
    element && levels >= 0 ? [element, ...around(element.parentElement, levels - 1)] : [];
  const isInPager = (element) => around(element, 3).some((each) => PAGER_NAME.test(nameOf(each)));
  const isEnabled = (element) =>
    element.getClientRects().length > 0 &&
    !around(element, 2).some(
      (each) => each.disabled || each.ariaDisabled === "true" || /disabled/i.test(nameOf(each)),
    );

  // The control that shows page `number`, unless that is an ordinary link.
  function nextControl(number) {
    const controls = all(CONTROLS).filter((each) => each.textContent.trim().length < 20);
    const tests = [
      (each) => NEXT_WORDS.test(wordingOf(each)) && (!/查看/.test(wordingOf(each)) || !isInLink(each)),
      (each) => (NEXT_NAME.test(nameOf(each)) || NEXT_SIGN.test(wordingOf(each))) && isInPager(each),
      (each) => textOf(each) === String(number) && isInPager(each),
    ];
    for (const test of tests) {
      const found = controls.filter(test);
      // A click rises, so the innermost element reaches every listener.
      const inner = found.filter((each) => !found.some((other) => each !== other && each.contains(other)));
      const control = inner.map((each) => each.querySelector("a, button") ?? each).find(isEnabled);
      if (found.length) return control && !isInLink(control) ? control : null;
    }
    return null;
  }

  const isClickable = (element) =>
    (listening.has(element) ||
      element.onclick ||
      element.matches("a, [data-id], [data-url], [data-href]")) &&
    !element.matches("input, select, textarea, label") &&
    !isInLink(element) &&
    ![...element.querySelectorAll("a")].some(isLink) &&
    textOf(element).length < LONGEST_ROW &&
    !PAGER_WORDS.test(textOf(element)) &&
    !NEXT_WORDS.test(textOf(element));

  // Each by its text and its row's, since many may say only 详情.
  function findClickables() {
    const found = new Map();
    for (const element of all("body *").filter(isClickable)) {
      const row = around(element, 3).find((each) => textOf(each).length >= ROW) ?? element;
      let key = `${textOf(element)}\n${textOf(row).slice(0, LONGEST_ROW)}`;
      while (found.has(key)) key += " ";
      found.set(key, element);
    }
    return found;
  }

  function press(element) {
    const target = element.querySelector("a, button") ?? element;
    // React listens at the root, which an element that has left the page no longer reaches.
    const props = Object.keys(element).find((name) => name.startsWith("__reactProps"));
    if (!element.isConnected && element[props]?.onClick) element[props].onClick(new MouseEvent("click"));
    else click.call(target instanceof HTMLElement ? target : element);
  }

  window.seospider = {
    // What tells one page of a list from another.
    view: () => ({
      size: document.body?.innerText.length ?? 0,
      rows: [...all("a").filter(isLink).map((link) => link.href), ...findClickables().keys()],
      lines: (document.body?.innerText ?? "")
        .split("\n")
        .filter((line) => line.trim().length >= ROW && !(line.length < 20 && WAITING.test(line)))
        .filter((line) => !/[上下]一?[页頁]|\d ?\/ ?\d+ ?[页頁]|第 ?\d+ ?[页頁]/.test(line)),
    }),
    clickNext(number) {
      const control = nextControl(number);
      [turning, probing, destination] = [true, false, null];
      if (control) click.call(control);
      return !!control;
    },
    scroll() {
      [turning, probing, destination] = [true, false, null];
      scrollTo(0, document.documentElement.scrollHeight);
      document.dispatchEvent(new Event("scroll", { bubbles: true }));
    },
    clickables(withMenus) {
      clickables = findClickables();
      const rows = [...clickables].filter(([, each]) => withMenus || textOf(each).length >= ROW);
      return rows.map(([key]) => key).slice(0, MOST_CLICKABLES);
    },
    // Returns whether the element was still on the page.
    probe(key) {
      const element = clickables.get(key);
      const connected = !!element?.isConnected;
      [probing, destination] = [true, null];
      try {
        press(element);
      } catch {
        // its handler needs what has left the page
      }
      return connected;
    },
    destination: () => destination,
  };
})();
