// Runs in every rendered page before the page's own scripts. tab.py calls what it defines.
(() => {
  const NEXT_WORDS = /^\P{L}*([下后後]一?[页頁]|(点击)?(加载|载入|显示|查看)更多|next( page)?|load more)\P{L}*$/iu;
  const NEXT_SIGN = /^[>›»＞]$/;
  const NEXT_NAME = /(^|[^a-z])next(page)?($|[^a-z])/i;
  const PAGER_NAME = /pag(e[rs]?\b|in|e[_-]?(bar|box|div|nav|list))|laypage|fenye|\bfy\b/i;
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
  const { submit } = HTMLFormElement.prototype;
  HTMLFormElement.prototype.submit = function () {
    this.removeAttribute("target"); // a new window would be blocked
    submit.call(this);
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
  const pagesAround = (element) =>
    around(element, 2).flatMap((each) => [...each.children].map(textOf).filter(isNumber).map(Number));
  const isNumber = (text) => /^\d{1,4}$/.test(text);
  const codeOf = (element) => `${element.getAttribute("onclick")} ${element.getAttribute("href")}`;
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
      (each) => each.matches("img, input") && NEXT_NAME.test(each.getAttribute("src")) && /pag/i.test(around(each, 1).map(codeOf)),
      (each) => textOf(each) === String(number) && (isInPager(each) || pagesAround(each).includes(number - 1)),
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

  // A menu of page numbers is set to `number`, as a visitor would.
  function choosePage(number) {
    const isPage = (option) => new RegExp(`^第 ?${number} ?[页頁]$|^${number}/\\d+$`).test(textOf(option));
    const option = all("option").find((each) => isPage(each) || (textOf(each) === String(number) && isInPager(each)));
    if (option) option.selected = true;
    return !!option?.closest("select").dispatchEvent(new Event("change", { bubbles: true }));
  }

  const listens = (element) =>
    listening.has(element) || element.onclick || element.matches("a, [data-id], [data-url], [data-href]");
  const shapeOf = (element) => `${element.tagName}.${element.classList[0] ?? ""}`;
  // A listener on the document leaves no trace on the rows that it serves.
  const isRow = (element) =>
    element.matches("li, tr, dd, div, p") &&
    textOf(element).length >= ROW &&
    [element.previousElementSibling, element.nextElementSibling].some(
      (other) => other && shapeOf(other) === shapeOf(element) && (element.className || !element.matches("div, p")),
    );
  const mayLeadOn = (element) =>
    !element.matches("input, select, textarea, label, form button") &&
    !isInLink(element) &&
    ![...element.querySelectorAll("a")].some(isLink) &&
    textOf(element).length < LONGEST_ROW &&
    !PAGER_WORDS.test(textOf(element)) &&
    !NEXT_WORDS.test(textOf(element));

  // Each by its text and its row's, since many may say only 详情.
  function findClickables() {
    const candidates = all("body *").filter((each) => (listens(each) || isRow(each)) && mayLeadOn(each));
    const holds = (outer, test) => candidates.filter((each) => each !== outer && outer.contains(each) && test(each));
    const found = new Map();
    for (const element of candidates.slice(0, 10 * MOST_CLICKABLES)) {
      const isContainer = holds(element, isRow).length > 2 || (!listens(element) && holds(element, listens).length);
      if (isContainer) continue;
      const row = around(element, 3).find((each) => textOf(each).length >= ROW) ?? element;
      let key = `${textOf(wordiest(element))}\n${textOf(row).slice(0, LONGEST_ROW)}`;
      while (found.has(key)) key += " ";
      found.set(key, element);
    }
    return found;
  }

  // Where a visitor clicks: on the title, from which the click rises to every listener.
  function wordiest(element) {
    const wordiness = (each) => textOf(each).replace(/[\d\s-]/g, "").length;
    const [child] = [...element.children].sort((a, b) => wordiness(b) - wordiness(a));
    return child instanceof HTMLElement && 3 * wordiness(child) > wordiness(element) ? wordiest(child) : element;
  }

  function press(element) {
    // React listens at the root, which an element that has left the page no longer reaches.
    const props = Object.keys(element).find((name) => name.startsWith("__reactProps"));
    if (!element.isConnected && element[props]?.onClick) element[props].onClick(new MouseEvent("click"));
    else click.call(wordiest(element));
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
      return !!control || choosePage(number);
    },
    lastPage() {
      const numbers = all("a, li, button").filter((each) => isNumber(textOf(each)) && isInPager(each));
      return Math.max(0, ...numbers.map((each) => Number(textOf(each))));
    },
    scroll() {
      [turning, probing, destination] = [true, false, null];
      scrollTo(0, document.documentElement.scrollHeight);
      document.dispatchEvent(new Event("scroll", { bubbles: true }));
    },
    // Each with its shape, if it shows no sign of being clickable.
    clickables(withMenus) {
      clickables = findClickables();
      const rows = [...clickables].filter(([, each]) => withMenus || textOf(each).length >= ROW);
      return rows.map(([key, each]) => [key, listens(each) ? "" : shapeOf(each)]).slice(0, MOST_CLICKABLES);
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
