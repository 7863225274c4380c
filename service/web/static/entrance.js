// Links that sign in. Their secret is in the fragment, which no server log or link preview sees.

import { fromHtml } from "./dom.js";
import { request } from "./server.js";

const secret = () => {
  try {
    return decodeURIComponent(location.hash.slice(1));
  } catch {
    return location.hash.slice(1);
  }
};

async function enter(gate) {
  if (!secret()) return;
  try {
    if (gate.dataset.gate === "admin") {
      await request("POST", "/admin/session", { token: secret() });
      history.replaceState(null, "", location.pathname);
      location.reload();
    } else {
      const welcome = await request("POST", `${location.pathname}/welcome`, { code: secret() });
      gate.replaceChildren(fromHtml(welcome));
      gate.querySelector("[type=submit]").focus();
    }
  } catch (error) {
    if (!error.problem) throw error;
    const note = Object.assign(document.createElement("p"), { className: "error" });
    note.textContent = error.message;
    note.setAttribute("role", "alert");
    gate.replaceChildren(note);
  }
}

const gate = document.querySelector("[data-gate]");
if (gate) {
  enter(gate);
  addEventListener("hashchange", () => enter(gate));
}
