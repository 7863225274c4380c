// The slider through a campaign's past.

import { on } from "./dom.js";
import { refresh } from "./live.js";

function look(form) {
  const query = new URLSearchParams(new FormData(form));
  form.querySelector("output").value = query.get("at");
  history.replaceState(null, "", `?${query}`);
  refresh();
}

let waiting;

// Safari refuses more than a hundred changes of address in a few seconds.
on("input", "#slider", (form) => {
  form.querySelector("output").value = form.elements.at.value;
  clearTimeout(waiting);
  waiting = setTimeout(() => look(form), 80);
});

on("click", "#slider [data-step]", (button) => {
  button.form.elements.at.stepUp(Number(button.dataset.step));
  look(button.form);
});

document.addEventListener("drawn", () => {
  const slider = document.getElementById("slider");
  if (slider) slider.elements.at.max = document.getElementById("main").dataset.version;
});
