// Small helpers for the page itself.

export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const node = event.target.closest?.(selector);
    if (node) handle(node, event);
  });
}

/** A click that a double click must not repeat, even on what has appeared under the pointer. */
export function onPress(selector, handle) {
  on("click", selector, (node, event) => {
    event.preventDefault();
    if (event.detail < 2) attempt(() => handle(node));
  });
}

export async function attempt(work) {
  try {
    await work();
  } catch (error) {
    if (!error.problem) throw error;
    announce(error.message, "bad");
  }
}

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** Only for HTML that the server rendered, and so escaped. */
export function fromHtml(html) {
  const template = element("template", { innerHTML: html });
  localise(template.content);
  return template.content;
}

export function localise(root) {
  const today = new Date().toDateString();
  for (const time of root.querySelectorAll("time[datetime]")) {
    const when = new Date(time.dateTime);
    const dateStyle = when.toDateString() === today ? undefined : "medium";
    time.textContent = when.toLocaleString([], { dateStyle, timeStyle: "short" });
  }
}

let fading;

export function announce(content, tone = "") {
  const toast = document.getElementById("toast");
  toast.replaceChildren(element("div", { className: `toast ${tone}` }, content));
  clearTimeout(fading);
  fading = setTimeout(() => toast.replaceChildren(), 7000);
}

/** Makes `old` look like `fresh` with the fewest changes, so focus, scroll and input survive. */
export function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.matches("[data-keep], form[data-touched]") && old.id === fresh.id) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const wanted = fresh.getAttribute(name);
    if (name === "open" || wanted === old.getAttribute(name)) continue;
    if (wanted === null) old.removeAttribute(name);
    else old.setAttribute(name, wanted);
  }
  const wantedIds = new Set([...fresh.children].map((child) => child.id));
  for (const child of [...old.children]) if (child.id && !wantedIds.has(child.id)) child.remove();
  const spare = [...old.childNodes];
  let cursor = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    const index = spare.findIndex((each) => each.nodeName === child.nodeName && each.id === child.id);
    const [kept] = index < 0 ? [] : spare.splice(index, 1);
    if (kept) morph(kept, child);
    // Moving a node would take its focus away, so what stands in front of it goes instead.
    while (kept && cursor !== kept && !cursor.id && spare.includes(cursor)) {
      const passed = cursor;
      cursor = cursor.nextSibling;
      passed.remove();
    }
    if (kept && kept === cursor) cursor = cursor.nextSibling;
    else old.insertBefore(kept ?? child, cursor);
  }
  for (const left of spare) left.remove();
}
