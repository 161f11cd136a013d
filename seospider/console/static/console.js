// Asking before a drastic step, printing, and following work in the background. Every job can be
// done without this file.

const LOOK_EVERY = 3000; // milliseconds

addEventListener("submit", (event) => {
  const question = event.target.dataset.ask;
  if (question && !confirm(question)) event.preventDefault();
});

const printer = document.querySelector("#print");
if (printer) {
  printer.hidden = false;
  printer.addEventListener("click", () => print());
}

// #live stands for work that is under way. It is fetched again until it is gone.
async function follow(live) {
  const answer = await fetch(live.dataset.from);
  const fresh = new DOMParser().parseFromString(await answer.text(), "text/html").querySelector("#live");
  if (!fresh) return location.reload();
  live.replaceWith(fresh);
  setTimeout(follow, LOOK_EVERY, fresh);
}

const live = document.querySelector("#live");
if (live) setTimeout(follow, LOOK_EVERY, live);
