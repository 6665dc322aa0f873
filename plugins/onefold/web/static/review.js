import { $, complain, request } from "./common.js";

const GLANCE = 250; // ms: an answer sooner than this was meant for the pair before
const PAUSE = 1000; // ms without an answer, before progress is counted again
const here = location.pathname;
const [form, pair] = [$("#filters"), $("#pair")];
const { purpose, band, text } = form.elements;
let [position, waiting, turn, counting] = [0, 0, Promise.resolve(), undefined];

// One request at a time, in the order asked.
function send(action, verdict) {
  waiting += 1;
  pair.ariaBusy = "true";
  clearTimeout(counting);
  text.disabled = band.disabled = purpose.value === "audit"; // which takes no filter
  const filters = { purpose: purpose.value, band: band.value || null, text: text.value };
  sessionStorage.setItem(here, JSON.stringify(filters));
  turn = turn.then(async () => {
    const shown = JSON.parse($("[data-ids]")?.dataset.ids ?? null);
    const response = await request(`${here}/${action}`, JSON.stringify({ ...filters, position, shown, verdict }));
    const html = await response?.text().catch(() => complain("The answer was cut short. Reload the page."));
    if (html) show(html);
    setTimeout(() => (pair.ariaBusy = String(--waiting > 0)), GLANCE);
  });
}

function show(html) {
  complain("");
  pair.innerHTML = html;
  $("#notice").textContent = $("[data-notice]").dataset.notice;
  scrollTo(0, 0);
  clearTimeout(counting);
  counting = setTimeout(count, $("#progress").children.length ? PAUSE : 0);
}

async function count() {
  const response = await request(`${here}/progress`);
  if (response) $("#progress").innerHTML = await response.text();
}

function press({ verdict, step }) {
  if (waiting || (verdict && !$("[data-ids]"))) return;
  position += Number(step ?? 0);
  send(verdict ? "answer" : step ? "next" : "undo", verdict);
}

const buttons = [...document.querySelectorAll("[data-key]")];
for (const button of buttons) {
  button.addEventListener("click", (event) => event.detail < 2 && press(button.dataset));
}
addEventListener("keydown", (event) => {
  if (event.target === text || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.repeat) {
    if (buttons.includes(event.target) && event.key === "Enter") event.preventDefault();
    return;
  }
  buttons.find((button) => button.dataset.key === event.key.toLowerCase())?.click();
});
form.addEventListener("change", () => {
  position = 0;
  send("next");
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  pair.focus({ preventScroll: true });
});

for (const [name, value] of Object.entries(JSON.parse(sessionStorage.getItem(here)) ?? {})) {
  form.elements[name].value = value ?? "";
}
pair.focus({ preventScroll: true }); // or the keys would go to Airflow's page around this one
send("next");
