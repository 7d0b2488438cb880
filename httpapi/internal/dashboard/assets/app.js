// Conveniences on top of pages that work without them. All markup comes from the server.
"use strict";

const REFRESH_MS = 2000;
const root = document.documentElement;
root.classList.add("js");

function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  }, true);
}

async function fetchPage(url, options) {
  const response = await fetch(url, { ...options, headers: { "Hookline-Refresh": "1" } });
  if (new URL(response.url).pathname === "/ui/sign-in") location.assign(response.url);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

// A form with data-into shows its result in that element, without leaving the page.
on("submit", "form[data-into]", async (form, event) => {
  event.preventDefault();
  if (form.ariaBusy) return;
  const target = document.getElementById(form.dataset.into);
  form.ariaBusy = "true";
  const page = await fetchPage(form.action, { method: "POST" }).catch(() => null);
  form.ariaBusy = null;
  const result = page?.getElementById(target.id);
  if (result) return target.replaceChildren(...result.childNodes);
  target.replaceChildren(Object.assign(document.createElement("p"), {
    className: "callout bad",
    textContent: page?.getElementById("failure")?.textContent ?? "Hookline did not answer. Try again.",
  }));
});

// A double click must not create two endpoints or start two replays.
on("submit", "form[method=post]:not([data-into])", (form, event) => {
  if (form.ariaBusy) event.preventDefault();
  form.ariaBusy = "true";
});
addEventListener("pageshow", () => document.querySelectorAll("form[aria-busy]").forEach((form) => form.ariaBusy = null));

// A preview no longer holds once its form is changed.
on("input", "form[data-voids]", (form) => document.getElementById(form.dataset.voids)?.remove());

// While the page has a data-live element, each data-refresh element follows the server.
async function refresh() {
  if (!document.querySelector("[data-live]")) return;
  const started = performance.now();
  const page = document.hidden ? null : await fetchPage(location.href).catch(() => null);
  for (const old of document.querySelectorAll("[data-refresh]")) {
    const fresh = page?.getElementById(old.id);
    if (!fresh || isInUse(old)) continue;
    for (const details of old.querySelectorAll("details[id]")) {
      page.getElementById(details.id)?.toggleAttribute("open", details.open);
    }
    if (!fresh.isEqualNode(old)) old.replaceWith(fresh);
  }
  setTimeout(refresh, Math.max(REFRESH_MS, 10 * (performance.now() - started))); // a slow server is asked less often
}
setTimeout(refresh, REFRESH_MS);

// Replacing an element would take away its keyboard focus, its selected text or the button about to be clicked.
function isInUse(element) {
  const selection = getSelection();
  return element.querySelector(":focus-visible, button:hover, [aria-busy]") || (!selection.isCollapsed && selection.containsNode(element, true));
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
  localStorage.setItem("hookline-theme", root.dataset.theme);
});
// Last, because a browser that forbids storage throws here.
root.dataset.theme = localStorage.getItem("hookline-theme") ?? "";
