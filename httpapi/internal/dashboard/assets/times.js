// <local-time datetime="…"> repeats a time in the visitor's zone, unless that is UTC.
// Its text lies in a shadow root, so that a live page still finds it equal to what the server sends.
"use strict";

customElements.define("local-time", class extends HTMLElement {
  connectedCallback() {
    const at = new Date(this.getAttribute("datetime"));
    if (this.shadowRoot || at.getTimezoneOffset() === 0) return;
    const day = at.getDate() === at.getUTCDate() ? {} : { month: "short", day: "numeric" };
    const text = at.toLocaleString([], { ...day, hour: "numeric", minute: "2-digit", timeZoneName: "short" });
    this.attachShadow({ mode: "open" }).textContent = ` (${text})`;
  }
});
