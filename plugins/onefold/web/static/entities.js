import { $, complain, request } from "./common.js";

const [form, cards, merge, undo] = ["#filters", "#entities", "#merge", "#undo"].map($);
const given = []; // the labels of each split and merge, for undoing
let isWaiting = false;

async function send(action, more) {
  if (isWaiting) return false;
  cards.ariaBusy = String((isWaiting = true));
  const entities = (location.hash.match(/\d+/g) ?? []).map(Number);
  const response = await request(`${location.pathname}/${action}`, JSON.stringify({ entities, ...more }));
  const html = await response?.text().catch(() => complain("The answer was cut short. Reload the page."));
  if (html && action === "undo") given.pop();
  if (html) show(html);
  cards.ariaBusy = String((isWaiting = false));
  return Boolean(html);
}

function show(html) {
  complain("");
  cards.innerHTML = html;
  const { notice, ...lists } = $("[data-notice]").dataset;
  const [entities, labels] = [JSON.parse(lists.entities), JSON.parse(lists.labels)];
  $("#notice").textContent = notice;
  history.replaceState(null, "", `#${entities}`);
  if (labels.length) given.push(labels);
  if (merge) [merge.disabled, undo.disabled] = [entities.length !== 2, !given.length];
}

// The second click of a double one would fall on another record.
addEventListener("click", ({ target, detail }) => {
  if (detail > 1) return;
  if (target === merge) send("merge");
  else if (target === undo) send("undo", { labels: given.at(-1) });
  else if (target.dataset.record) send("split", { record: JSON.parse(target.dataset.record) });
});
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (await send("show", { record: form.elements.record.value.trim() })) form.reset();
});
addEventListener("hashchange", () => send("show"));
send("show");
