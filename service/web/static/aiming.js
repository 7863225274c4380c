// An attack in three taps: the attacker, the target, and go.

import { openForm } from "./commands.js";
import { announce, on, onPress } from "./dom.js";

// The attack so far. A mech's area can be tapped before the attacker is.
let draft = null;

const buttonOf = (attacker) => document.querySelector(`[data-attacker="${attacker}"]`);
const habit = (attacker) => `rollbook.weapon.${document.body.dataset.campaign}.${attacker}`;

function mark() {
  const prompt = document.getElementById("aim");
  if (!prompt) return;
  const card = (id) => document.getElementById(`card-${id}`);
  if (draft && !card(draft.attacker ?? draft.target)) draft = null;
  document.body.dataset.aiming = draft?.attacker ? "target" : "";
  for (const each of document.querySelectorAll(".card")) {
    each.classList.toggle("attacker", each === card(draft?.attacker));
  }
  prompt.hidden = !draft;
  if (!draft) return;
  const name = card(draft.attacker ?? draft.target).dataset.name;
  prompt.querySelector("p").textContent = draft.attacker
    ? `${name} attacks. Choose a target.`
    : `A called shot at ${name}. Choose the attacker.`;
}

function choose(more) {
  const attack = { type: document.getElementById("aim").dataset.attack, ...draft, ...more };
  const complete = attack.attacker && attack.target;
  draft = complete ? null : attack;
  mark();
  if (!complete) return null;
  // The dialog hands focus back to whatever has it now, and the target's button has gone.
  buttonOf(attack.attacker)?.focus({ preventScroll: true });
  return openForm({ ...attack, last_weapon: sessionStorage.getItem(habit(attack.attacker)) });
}

on("sent", "form", (_form, { detail: command }) => {
  if (command.attacker && command.weapon)
    sessionStorage.setItem(habit(command.attacker), command.weapon);
});

onPress("[data-attacker]", async (button) => {
  const { attacker } = button.dataset;
  if (attacker === draft?.target) draft = null;
  if (await choose({ attacker })) return;
  const target = document.querySelector(".card:not(.attacker) [data-target]");
  if (target) target.focus({ preventScroll: true });
  else announce("There is nobody to attack yet.");
});

onPress("[data-target]", ({ dataset }) =>
  choose({ target: dataset.target, called_shot: dataset.area }),
);

// An SVG area is not a real button.
on("keydown", "g[data-target]", (area, event) => {
  if (event.key !== "Enter" && event.key !== " ") return;
  event.preventDefault();
  area.dispatchEvent(new MouseEvent("click", { bubbles: true }));
});

function cancel() {
  const attacker = draft?.attacker;
  draft = null;
  mark();
  buttonOf(attacker)?.focus();
}

on("click", "[data-cancel-aim]", cancel);
document.addEventListener("keydown", (event) => event.key === "Escape" && draft && cancel());
document.addEventListener("drawn", mark);
