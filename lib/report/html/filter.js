// The filter, and opening what a link points to. The page reads the same without this.
"use strict";

const filter = document.getElementById("filter");
const [search, reviewOnly] = filter.querySelectorAll("input");
const items = [...document.querySelectorAll(".item")];

/** @type {(element: Element | null | undefined) => string} */
const textOf = (element) => element?.textContent.toLowerCase() ?? "";

/** What a row shows, and the heading that it is under. @type {(item: Element) => string} */
const labelOf = (item) =>
    textOf(item.querySelector(":scope.row > summary") ?? item) +
    textOf(item.closest(".group")?.querySelector(".head"));

const labels = items.map(labelOf);

/** @type {() => void} */
function applyFilter() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const active = words.length > 0 || reviewOnly.checked;
    /** @type {(text: string) => boolean} */
    const matches = (text) => words.every((word) => text.includes(word));
    /** @type {(holder: Element) => boolean} */
    const holdsMatch = (holder) => holder.querySelector(".item:not([hidden])") !== null;

    items.forEach((item, index) => {
        item.hidden = !matches(labels[index]) || (reviewOnly.checked && !("review" in item.dataset));
    });
    for (const fold of document.querySelectorAll(".folds > .noise")) {
        fold.hidden = active && !holdsMatch(fold);
        fold.open = active && !fold.hidden;
    }
    for (const group of document.querySelectorAll(".group")) {
        const named = !reviewOnly.checked && matches(textOf(group.querySelector(".head")));
        group.hidden = active && !named && !holdsMatch(group);
    }
    for (const section of document.querySelectorAll("section")) {
        section.hidden = active && !holdsMatch(section) && !section.querySelector(".group:not([hidden])");
    }

    const shown = items.filter((item) => !item.hidden).length;
    filter.querySelector("output").value = active ? `${shown} of ${items.length} rows` : "";
}

/** @type {() => void} */
function openTarget() {
    const target = document.getElementById(location.hash.slice(1));
    if (target?.closest("[hidden]")) {
        search.value = "";
        reviewOnly.checked = false;
        applyFilter();
        target.scrollIntoView();
    }
    target?.closest("details")?.setAttribute("open", "");
}

filter.hidden = false;
filter.addEventListener("input", applyFilter);
addEventListener("hashchange", openTarget);
openTarget();
