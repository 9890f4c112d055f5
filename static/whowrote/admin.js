// Keeps the part of a page marked data-live up to date, and refreshes a preview when its form changes.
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
          fresh.querySelectorAll("details").forEach((details, i) => { details.open = open[i]; });
          live.replaceWith(fresh);
          if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
        }
      }
    } catch {}
    setTimeout(refresh, 1000 * live.dataset.live);
  };
  setTimeout(refresh, 1000);
  for (const form of document.querySelectorAll("form[data-refresh]")) {
    form.addEventListener("change", (event) => event.target.type === "text" || form.submit());
  }
});
