// Conveniences on top of pages that work without them. All markup comes from the server.
"use strict";

const REFRESH_MS = 2000, POLL_TIMEOUT_MS = 10000, BUSY_MS = 5000;
const root = document.documentElement;
root.classList.add("js");

function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  }, true);
}

async function fetchPage(url, options) {
  const response = await fetch(url, { ...options, headers: { "Live-Refresh": "1" } });
  if (new URL(response.url).pathname.endsWith("/sign-in")) location.assign(response.url);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

const failureOf = (page) => page?.getElementById("failure")?.textContent ?? "The server did not answer.";
const paragraph = (properties) => Object.assign(document.createElement("p"), properties);

// A form or a submit button with data-into shows its result in that element, without leaving the page.
on("submit", "form[method=post]", async (form, event) => {
  const into = event.submitter?.dataset.into ?? form.dataset.into;
  if (into || form.ariaBusy) event.preventDefault(); // a double click must not create two endpoints or start two replays
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  if (!into) return setTimeout(releaseForms, BUSY_MS);
  const address = event.submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  const page = await fetchPage(address, { method: "POST", body: new URLSearchParams(new FormData(form, event.submitter)) }).catch(() => null);
  form.ariaBusy = null;
  const result = page?.getElementById(into)?.childNodes ?? [paragraph({ className: "callout bad", textContent: failureOf(page) })];
  document.getElementById(into).replaceChildren(...result);
});

// A form that was sent is still here if the visitor stopped it or came back. Not every browser tells of a stop.
function releaseForms() {
  for (const form of document.querySelectorAll("form[aria-busy]")) form.ariaBusy = null;
}
addEventListener("pageshow", releaseForms);
window.navigation?.addEventListener("navigateerror", releaseForms);

// For browsers from before 2026, whose buttons cannot open a dialog by themselves.
if (!("command" in HTMLButtonElement.prototype)) {
  on("click", "[commandfor]", (button) => {
    const dialog = document.getElementById(button.getAttribute("commandfor"));
    if (dialog.open) dialog.close(); else dialog.showModal();
  });
}

// A preview no longer holds once its form is changed.
on("input", "form[data-voids]", (form) => document.getElementById(form.dataset.voids)?.remove());

// While the page has a data-live element, each data-refresh element follows the server.
let currentAt = new Date();
async function refresh() {
  if (!document.querySelector("[data-live]")) return;
  const started = performance.now();
  const status = document.getElementById("live") ?? document.body.appendChild(paragraph({ id: "live", role: "status" }));
  if (!document.hidden) {
    const page = await fetchPage(location.href, { signal: AbortSignal.timeout(POLL_TIMEOUT_MS) }).catch(() => null);
    const [tone, text] = follow(page);
    status.className = "callout " + tone;
    if (status.textContent !== text) status.textContent = text; // a screen reader says it once
  }
  setTimeout(refresh, Math.min(Math.max(REFRESH_MS, 10 * (performance.now() - started)), 15 * REFRESH_MS)); // a slow server is asked less often
}
setTimeout(refresh, REFRESH_MS);

// follow returns a tone, and what keeps the page from being up to date.
function follow(page) {
  if (!page?.querySelector("[data-refresh]")) {
    return ["bad", `Not updated since ${currentAt.toLocaleTimeString([], { timeZoneName: "short" })}. ${failureOf(page)}`];
  }
  currentAt = new Date();
  const held = [...document.querySelectorAll("[data-refresh]")].filter((old) => !replace(old, page.getElementById(old.id)));
  if (!held.length) return ["neutral", ""];
  held[0].toggleAttribute("data-live", true); // even if the rest of the page has come to an end
  return ["neutral", "Updates wait until the pointer or the focus moves away."];
}

// What the visitor may be about to act on.
const IN_USE = ":is(tr, .journey, a, button, summary, label, input, select, textarea):hover, :focus-visible, dialog[open], [aria-busy]";

// replace reports whether it could, without taking away or shifting anything that is in use.
function replace(old, fresh) {
  if (!fresh) { // it may come back
    fresh = Object.assign(old.cloneNode(), { hidden: true });
    delete fresh.dataset.live;
  }
  for (const details of old.querySelectorAll("details[id]")) {
    fresh.querySelector("#" + CSS.escape(details.id))?.toggleAttribute("open", details.open);
  }
  if (fresh.isEqualNode(old)) return true;
  const used = [...document.querySelectorAll(IN_USE)], selection = getSelection();
  if (used.some((element) => old.contains(element)) || (!selection.isCollapsed && selection.containsNode(old, true))) return false;
  const places = () => used.map((element) => element.getBoundingClientRect()).map(({ x, y }) => [x, y]).join();
  const before = places(), { scrollX, scrollY } = window;
  old.replaceWith(fresh);
  if (places() === before) return true;
  fresh.replaceWith(old); // before anything is painted
  scrollTo(scrollX, scrollY);
  return false;
}

on("click", "[data-copy]", async (button) => {
  const source = document.getElementById(button.dataset.copy);
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
    setTimeout(() => button.textContent = "Copy", 1500);
  } catch { // there is no clipboard over plain HTTP
    getSelection().selectAllChildren(source);
  }
});

// Pointing at a chart's column puts that row of its table into the caption.
function showReading(chart, cells) {
  const subtitle = chart.querySelector("[data-subtitle]");
  subtitle.textContent = cells ? "From " + cells[0].textContent : subtitle.dataset.subtitle;
  chart.querySelectorAll(".legend b").forEach((value, i) => value.textContent = cells ? cells[i + 1].textContent : "");
}
on("pointerover", ".plot .column", (column) => {
  const chart = column.closest(".chart");
  showReading(chart, chart.querySelector("tbody").rows[[...chart.querySelectorAll(".column")].indexOf(column)].cells);
});
on("pointerout", ".plot .column", (column, event) => {
  if (event.pointerType === "mouse") showReading(column.closest(".chart"), null);
});

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.closest("input, textarea, select")) return;
  event.preventDefault();
  document.getElementById("search")?.focus();
});

on("click", "[data-theme-switch]", () => {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  storage?.setItem("theme", root.dataset.theme);
});
let storage;
try {
  storage = localStorage;
} catch { // the browser forbids it, as some do in a frame
}
root.dataset.theme = storage?.getItem("theme") ?? "";
