// Works an action's server dice out again from their seeds, as docs/audit-format.md specifies.

import { element, onPress } from "./dom.js";
import { API, request } from "./server.js";

const bytesOf = (hex) => Uint8Array.from(hex.match(/../g), (pair) => parseInt(pair, 16));
const hexOf = (buffer) =>
  [...new Uint8Array(buffer)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
const word = (number) => [24, 16, 8, 0].map((shift) => (number >>> shift) & 255);
const sized = (bytes) => [...word(bytes.length), ...bytes];
const text = (string) => sized(new TextEncoder().encode(string));

async function face(key, roll, index) {
  const fairBelow = 2 ** 32 - (2 ** 32 % roll.sides);
  for (let attempt = 0; ; attempt++) {
    const numbers = [roll.sides, index, attempt].flatMap(word);
    const message = Uint8Array.from([...text(roll.nonce), ...text(roll.purpose), ...numbers]);
    const number = new DataView(await crypto.subtle.sign("HMAC", key, message)).getUint32(0);
    if (number < fairBelow) return (number % roll.sides) + 1;
  }
}

async function check(roll, part, promised) {
  const name = `${roll.purpose.replace(/[_:]/g, " ")} (d${roll.sides})`;
  if (!part.seed) return ["hint", `${name}: its seed is in a part that you may not see.`];
  const seed = bytesOf(part.seed);
  const committed = Uint8Array.from([...text("rollbook/seed/1"), ...sized(seed)]);
  if (hexOf(await crypto.subtle.digest("SHA-256", committed)) !== promised) {
    return ["error", `${name}: the seed is not the one that the action before committed to.`];
  }
  const hmac = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", seed, hmac, false, ["sign"]);
  const derived = await Promise.all(
    roll.faces.map((shown, place) => (shown === null ? null : face(key, roll, roll.index + place))),
  );
  const [ours, theirs] = [derived, roll.faces].map((faces) => faces.filter(Boolean).join(", "));
  return ours === theirs
    ? ["success", `✓ ${name}: this browser also gets ${ours}.`]
    : ["error", `${name}: this browser gets ${ours}, but the log says ${theirs}.`];
}

onPress("[data-rederive]", async (button) => {
  const results = document.getElementById("rederived");
  if (!crypto.subtle) {
    results.replaceChildren(document.getElementById("rederive-elsewhere").content.cloneNode(true));
    return;
  }
  const number = Number(button.dataset.rederive);
  const [{ proof }, before] = await Promise.all(
    [number, number - 1].map((each) => request("GET", `${API}/actions/${each}/audit`)),
  );
  const lines = proof.rolls.map(async (roll) => {
    const part = proof.parts.findIndex((each) => each.audience === roll.part);
    const [className, said] = await check(
      roll,
      proof.parts[part],
      before.proof.next_commitments[part],
    );
    return element("p", { className }, said);
  });
  results.replaceChildren(...(await Promise.all(lines)));
});
