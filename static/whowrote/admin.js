// Keeps the part of a page marked data-live up to date, adds a form to a list of forms or a row to an article's
// attributes, and refreshes a preview or a recipe's effect when its form changes.
addEventListener("DOMContentLoaded", () => {
  const refresh = async () => {
    const live = document.querySelector("[data-live]");
    if (!live) return;
    try {
      if (!document.hidden && !live.querySelector(":active")) {
        const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
        const fresh = page.getElementById(live.id);
        const open = [...live.querySelectorAll("details")].map((details) => details.open);
        const focused = document.activeElement.id;
        if (fresh) {
          fresh.querySelectorAll("details").forEach((details, i) => {
            details.open = open[i];
          });
          live.replaceWith(fresh);
          if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
        }
      }
    } catch {}
    setTimeout(refresh, 1000 * live.dataset.live);
  };
  setTimeout(refresh, 1000);
  for (const button of document.querySelectorAll("[data-list] > [data-add]")) {
    button.addEventListener("click", () => {
      const list = button.parentElement;
      const blank = list.querySelector("template");
      const count = list.querySelector(`[name="${list.dataset.list}-TOTAL_FORMS"]`);
      blank.insertAdjacentHTML("beforebegin", blank.innerHTML.replaceAll("__prefix__", count.value));
      count.value = Number(count.value) + 1;
      blank.previousElementSibling.querySelector("input").focus();
    });
  }
  for (const button of document.querySelectorAll(".attributes > button")) {
    button.addEventListener("click", () => {
      const row = button.previousElementSibling.cloneNode(true);
      for (const box of row.children) box.value = "";
      button.before(row);
      row.firstElementChild.focus();
    });
  }
  for (const form of document.querySelectorAll("form[data-effect]")) {
    let latest = 0;
    form.addEventListener("change", async () => {
      const asked = ++latest;
      const shown = document.getElementById(form.dataset.effect);
      const body = new FormData(form);
      body.set("preview", "");
      shown.ariaBusy = "true";
      try {
        const html = await (await fetch(location.href, { method: "POST", body })).text();
        const fresh = new DOMParser().parseFromString(html, "text/html").getElementById(shown.id);
        if (asked === latest) shown.replaceChildren(...fresh.childNodes);
      } catch {
        if (asked === latest) shown.textContent = "The effect could not be worked out. Choose Show the effect.";
      }
      if (asked === latest) shown.ariaBusy = "false";
    });
  }
  for (const form of document.querySelectorAll("form[data-refresh]")) {
    form.addEventListener("change", (event) => event.target.type === "text" || form.submit());
  }
});
