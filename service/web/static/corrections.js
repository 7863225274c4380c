// Undo and amend: show what would change, and commit exactly that or nothing.

import { commandFields, report } from "./commands.js";
import { attempt, fromHtml, on } from "./dom.js";
import { noteFirstValues, read } from "./fields.js";
import { fieldsOf, finish, onSubmit, showError } from "./forms.js";
import { PAGES, act, request } from "./server.js";

const shown = new WeakMap();

// The reason changes no outcome, so it can be written after the preview.
const essence = (correction) => JSON.stringify({ ...correction, reason: "", note: "" });

function offer(form, ready) {
  const button = form.querySelector("[type=submit]");
  button.textContent = ready ? button.dataset.confirm : "Preview";
}

async function preview(form, correction) {
  const html = await request("POST", `${PAGES}/preview`, { ...correction, reason: "Preview" });
  const panel = fromHtml(html).firstElementChild;
  const { version, voids } = panel.dataset;
  form.querySelector("[data-preview]").replaceChildren(panel);
  shown.set(form, { of: essence(correction), version, voids, text: panel.textContent });
  offer(form, true);
  return shown.get(form);
}

async function commit(form, correction, seen) {
  const headers = { "If-Match": `"${seen.version}"` };
  try {
    return await act({ ...correction, void: seen.voids === "yes" }, { headers });
  } catch (error) {
    if (error.problem?.status !== 412) throw error;
    // Play has gone on. That matters only if it changes what the GM agreed to.
    const now = await preview(form, correction);
    return now.text === seen.text ? commit(form, correction, now) : null;
  }
}

onSubmit("form[data-correction]", async (form, correction) => {
  const seen = shown.get(form);
  if (seen?.of !== essence(correction)) {
    await preview(form, correction);
    if (!form.dataset.correction)
      form.querySelector("[data-preview]").scrollIntoView({ block: "nearest" });
    return;
  }
  const action = await commit(form, correction, seen);
  if (!action) {
    return showError(form, null, "Play has moved on, and the preview with it. Check it again.");
  }
  finish(form);
  await report(action);
});

on("opened", "form[data-correction=now]", (form) => form.requestSubmit());

for (const type of ["input", "change"]) {
  on(type, "form[data-correction]", (form) => {
    const now = essence(read(fieldsOf(form), { strict: false }).body);
    if (!shown.has(form) || shown.get(form).of === now) return;
    shown.delete(form);
    form.querySelector("[data-preview]").replaceChildren();
    offer(form, false);
    if (form.dataset.correction === "now") form.requestSubmit();
  });
}

on("change", "[data-insert]", (select) =>
  attempt(async () => {
    const [list, { value, text }] = [select.closest("[data-shape]"), select.selectedOptions[0]];
    if (!value) return;
    const row = list.querySelector(":scope > template").content.firstElementChild.cloneNode(true);
    row.querySelector("legend").textContent = text;
    row
      .querySelector("fieldset")
      .append(await commandFields({ type: value }, select.form.dataset.about));
    list.querySelector("[data-rows]").append(row);
    select.value = "";
    noteFirstValues(row);
    row.querySelector("input, select").focus();
    list.dispatchEvent(new Event("input", { bubbles: true }));
  }),
);
