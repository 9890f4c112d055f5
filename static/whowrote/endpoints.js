// Turns a form's base URL into a choice among the endpoints that are set up, and offers the chosen one's models.
addEventListener("DOMContentLoaded", () => {
  const address = document.querySelector("[data-endpoints]");
  if (!address) return;

  const OTHER = "other";
  const model = address.form.elements.model;
  const endpoints = JSON.parse(address.dataset.endpoints);

  const field = (id, text, before) => {
    const box = Object.assign(document.createElement("div"), { className: "field" });
    const label = Object.assign(document.createElement("label"), { htmlFor: id, textContent: text });
    const select = Object.assign(document.createElement("select"), { id });
    const help = Object.assign(document.createElement("p"), { className: "help", role: "status" });
    box.append(label, select, help);
    before.closest(".field").before(box);
    return { box, select, help };
  };
  const place = field("endpoint", "Endpoint", address);
  const listed = field("listed-model", "Its models", model);

  const offerModels = async (endpoint) => {
    listed.select.hidden = true;
    listed.help.textContent = "Asking the endpoint…";
    let listing = { models: [], problem: "The list could not be fetched." };
    try {
      listing = await (await fetch(`${address.dataset.models}?base_url=${encodeURIComponent(endpoint)}`)).json();
    } catch {}
    if (place.select.value !== endpoint) return;

    const invitation = "several" in model.dataset ? "Add a model…" : "Choose a model…";
    listed.select.replaceChildren(new Option(invitation, ""), ...listing.models.map((name) => new Option(name, name)));
    listed.select.hidden = !listing.models.length;
    listed.help.textContent = listing.models.length ? "" : `${listing.problem} Type the model's name below.`;
  };

  const show = () => {
    const isSetUp = endpoints.includes(place.select.value);
    address.closest(".field").hidden = place.select.value !== OTHER;
    listed.box.hidden = !isSetUp;
    if (isSetUp) offerModels(place.select.value);
  };

  place.select.append(
    new Option(address.dataset.without, ""),
    ...endpoints.map((url) => new Option(url, url)),
    new Option("Another address…", OTHER),
  );
  if (!endpoints.length) {
    place.help.textContent = "None is set up with a key. Whoever runs this site can add some in WHOWROTE_ENDPOINTS.";
  }
  const given = address.value.replace(/\/+$/, "");
  place.select.value = !given || endpoints.includes(given) ? given : OTHER;
  show();

  // A model's name means something at one endpoint only, so each keeps what was typed for it.
  const typed = new Map();
  let previous = place.select.value;
  place.select.addEventListener("change", () => {
    typed.set(previous, { url: address.value, names: model.value });
    previous = place.select.value;
    const { url, names } = typed.get(previous) ?? { url: previous === OTHER ? "" : previous, names: "" };
    address.value = url;
    model.value = names;
    show();
  });

  listed.select.addEventListener("change", () => {
    const kept = "several" in model.dataset ? model.value.split(";").map((name) => name.trim()) : [];
    model.value = [...new Set([...kept, listed.select.value])].filter(Boolean).join("; ");
    listed.select.value = "";
  });
});
