// Completion and keyboard shortcuts. Everything else on the page works without this file.

import { addCompletion } from "./completion.js";

const form = document.querySelector(".box");
const input = form.elements.q;
addCompletion(form);

const openMenu = () => document.querySelector(".filters [open]");

addEventListener("pageshow", ({ persisted }) => {
  if (persisted && openMenu()) openMenu().open = false;
});

for (const event of ["click", "focusin"]) {
  document.addEventListener(event, ({ target }) => {
    const menu = openMenu();
    if (menu && !menu.contains(target)) menu.open = false;
  });
}

document.addEventListener("keydown", (event) => {
  const menu = openMenu();
  if (event.key === "Escape" && menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  } else if (event.key === "/" && !event.target.matches("input, select") && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    input.focus();
    input.select();
  }
});
