// Completion for a search box: a form with an input `q`, a listbox, and the API's address.

const PAUSE_MS = 80; // skips the keystrokes of a burst, and is too short to notice

export function addCompletion(form) {
  const input = form.elements.q;
  const list = form.querySelector("[role=listbox]");
  let typed = input.value;
  let selected = -1;
  let timer, pending;

  function show(completions) {
    list.replaceChildren(
      ...completions.map((text, n) =>
        Object.assign(document.createElement("li"), {
          id: `completion-${n}`,
          role: "option",
          textContent: text,
        }),
      ),
    );
    list.hidden = !completions.length;
    input.ariaExpanded = String(!list.hidden);
    input.removeAttribute("aria-activedescendant");
    selected = -1;
  }

  function cancel() {
    clearTimeout(timer);
    pending?.abort();
  }

  function close() {
    cancel();
    show([]);
  }

  async function complete() {
    pending = new AbortController();
    try {
      const sites = new FormData(form).getAll("site").map((site) => ["site", site]);
      const address = `${form.dataset.complete}?${new URLSearchParams([["q", typed], ...sites])}`;
      const response = await fetch(address, { signal: pending.signal });
      show(response.ok ? (await response.json()).completions : []);
    } catch (error) {
      if (error.name !== "AbortError") show([]);
    }
  }

  // The typed text is one more stop, between the last completion and the first.
  function move(step) {
    cancel();
    const options = [...list.children];
    const stops = options.length + 1;
    selected = ((selected + 1 + step + stops) % stops) - 1;
    options.forEach((option, n) => (option.ariaSelected = String(n === selected)));
    input.value = options[selected]?.textContent ?? typed;
    input.setAttribute("aria-activedescendant", options[selected]?.id ?? "");
    (options[selected] ?? input).scrollIntoView({ block: "nearest" });
  }

  Object.assign(input, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false" });
  input.setAttribute("aria-controls", list.id);
  input.addEventListener("blur", close);

  // The back/forward cache restores a page with what was typed into it last, which is the next query.
  addEventListener("pageshow", ({ persisted }) => {
    if (!persisted) return;
    typed = input.value = input.defaultValue;
    close();
  });

  input.addEventListener("input", () => {
    cancel();
    typed = input.value;
    if (typed.trim()) timer = setTimeout(complete, PAUSE_MS);
    else show([]);
  });

  input.addEventListener("keydown", (event) => {
    // While a pinyin keyboard is composing, the arrows and Escape belong to it.
    if (event.isComposing || list.hidden) return;
    if (event.key === "ArrowDown") move(1);
    else if (event.key === "ArrowUp") move(-1);
    else if (event.key === "Escape") {
      input.value = typed;
      close();
    } else return;
    event.preventDefault();
  });

  list.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus
  list.addEventListener("click", ({ target }) => {
    if (target === list) return;
    input.value = target.textContent;
    form.submit();
  });
}
