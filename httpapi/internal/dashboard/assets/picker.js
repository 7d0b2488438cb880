// The search of the event picker, whose boxes work without it.
"use strict";

for (const tree of document.querySelectorAll(".picker .tree")) {
  const search = tree.querySelector(".finder input"), status = tree.querySelector(".finder [role=status]");
  const types = [...tree.querySelectorAll(".type")], branches = [...tree.querySelectorAll("details")];
  const boxOf = (item) => item.querySelector("input");
  let openBeforeSearch = null;

  const filter = () => {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    for (const type of types) type.hidden = !words.every((word) => type.textContent.toLowerCase().includes(word));
    // "All of these" would take more than is shown.
    for (const every of tree.querySelectorAll(".every")) every.hidden = every.parentElement.querySelector(".type[hidden]") !== null;
    if (words.length) openBeforeSearch ??= new Set(branches.filter((branch) => branch.open));
    for (const branch of branches) {
      branch.parentElement.hidden = !branch.querySelector(".type:not([hidden])");
      if (openBeforeSearch) branch.open = words.length > 0 || openBeforeSearch.has(branch) || branch.querySelector(":checked") !== null;
    }
    if (!words.length) openBeforeSearch = null;
    count();
  };

  const tickedAbove = (box, wide = tree.querySelectorAll(".every :checked")) => [...wide].filter((other) => other !== box && other.closest("ul").contains(box));

  // A type that a wider box covers is shown as such, and keeps its own tick for when that is cleared.
  const count = () => {
    const wide = tree.querySelectorAll(".every :checked");
    for (const box of tree.querySelectorAll("[type=checkbox]")) box.indeterminate = !box.checked && tickedAbove(box, wide).length > 0;
    const chosen = types.map(boxOf).filter((box) => box.checked || box.indeterminate).length;
    const found = types.filter((type) => !type.hidden).length;
    status.textContent = [search.value.trim() && `${found || "None"} found`, chosen && `${chosen} chosen`].filter(Boolean).join(", ");
  };

  search.addEventListener("input", filter);
  search.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault()); // it would send the form
  tree.addEventListener("change", ({ target }) => {
    if (target.checked) for (const wider of tickedAbove(target)) wider.checked = false; // or the new tick would mean nothing
    count();
  });
  addEventListener("pageshow", count);
  count();
}
