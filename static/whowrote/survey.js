// The pages work without this. It adds timing, flags, signs of life, and a safe retry when the connection drops.
(() => {
  const form = document.querySelector("form");
  if (!form) return;
  const BEAT_MS = 45000;
  const IDLE_MS = 120000;
  const signals = { touch: navigator.maxTouchPoints > 1 };
  // A question's name can hide the form's own property of that name, so none is used.
  const action = form.getAttribute("action");
  const step = form.querySelector("[name=step]")?.value;
  const answers = () => [...form.querySelectorAll("input:not([type=hidden]), textarea")];
  let lastUse = performance.now();
  let earlierMs = 0;
  let leaving = false;

  // Translators rewrite the page's own words, whichever browser they belong to.
  const heading = document.querySelector("h1");
  const wording = heading.textContent;
  const language = document.documentElement.lang;
  const currentSignals = () => {
    signals.translated ||=
      heading.textContent !== wording ||
      document.documentElement.lang !== language ||
      /translated/.test(document.documentElement.className);
    return { ...signals, page_ms: String(Math.round(earlierMs + performance.now())) };
  };
  const sent = () =>
    Object.entries(currentSignals())
      .filter(([, value]) => value)
      .map(([name, value]) => [name, value === true ? "1" : value]);

  if (!step) {
    form.addEventListener("formdata", (event) => sent().forEach(([name, value]) => event.formData.set(name, value)));
    // Coming back to a consent page that the browser kept would send the previous person's form.
    addEventListener("pageshow", (event) => event.persisted && location.reload());
    return;
  }

  // Storage may be forbidden along with cookies. Then a reload starts the page afresh.
  const key = action + step;
  const remember = () => {
    const values = answers().map((field) => (field.type === "radio" ? field.checked : field.value));
    try {
      if (leaving) sessionStorage.removeItem("draft");
      else sessionStorage.draft = JSON.stringify({ key, values, signals: currentSignals() });
    } catch {}
  };
  try {
    const draft = JSON.parse(sessionStorage.draft);
    if (draft.key === key) {
      answers().forEach((field, i) => {
        field[field.type === "radio" ? "checked" : "value"] = draft.values[i];
      });
      Object.assign(signals, draft.signals);
      earlierMs = Number(draft.signals.page_ms);
    }
  } catch {}
  form.addEventListener("input", remember);
  addEventListener("pagehide", remember);
  history.scrollRestoration = "manual";

  for (const name of ["copy", "cut"])
    addEventListener(name, () => {
      signals.copied = true;
    });
  // Counted on coming back, since a reload and the step to the next page hide this one too.
  let away = false;
  addEventListener("blur", () => {
    away = true;
  });
  addEventListener("focus", () => {
    signals.left_tab ||= away;
  });
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) away = true;
    else signals.left_tab ||= away;
  });

  for (const name of ["pointerdown", "pointermove", "keydown", "scroll", "focus"]) {
    addEventListener(
      name,
      () => {
        lastUse = performance.now();
      },
      { passive: true },
    );
  }
  setInterval(() => {
    if (!document.hidden && performance.now() - lastUse < IDLE_MS)
      fetch(action + "alive", { method: "POST" }).catch(() => {});
  }, BEAT_MS);

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.getAttribute("aria-busy") === "true") return;
    form.setAttribute("aria-busy", "true");
    const offline = form.querySelector("[data-offline]");
    offline.hidden = true;
    try {
      const body = new URLSearchParams([...new FormData(form), ...sent()]);
      const response = await fetch(action, {
        method: "POST",
        body,
        redirect: "manual",
        signal: AbortSignal.timeout?.(20000),
      });
      if (response.type === "opaqueredirect") {
        leaving = true;
        return location.replace(action);
      }
      // The server wants an answer changed, and its own page says which.
      if (response.ok) return HTMLFormElement.prototype.submit.call(form);
    } catch {}
    offline.hidden = false;
    form.setAttribute("aria-busy", "false");
  });
})();
