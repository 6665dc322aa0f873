import { $, complain, request } from "./common.js";

function onSubmit(form, search) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const button = form.querySelector("button");
    button.disabled = true;
    complain("");
    $("#notice").textContent = "Searching. The first search builds indexes, which can take minutes.";
    $("#notice").textContent = (await search(form).catch(() => complain("The answer was cut short."))) ?? "";
    button.disabled = false;
  });
}

onSubmit($("#identity"), async (form) => {
  const given = [...form.querySelectorAll("input")].map((input) => [input.dataset.input, input.value]);
  const response = await request(location.pathname, JSON.stringify(Object.fromEntries(given)));
  $("#candidates").innerHTML = (await response?.text()) ?? "";
  if (response) return `Candidates: ${$("#candidates").querySelectorAll("section").length}.`;
});

onSubmit($("#upload"), async (form) => {
  const [file] = form.querySelector("input").files;
  if (file.size > form.dataset.largest) return complain(form.dataset.tooLarge);
  const response = await request(form.dataset.to, file, "text/csv");
  if (!response) return;
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: "candidates.csv" }).click();
  URL.revokeObjectURL(href);
  return "The candidates are in your downloads.";
});
