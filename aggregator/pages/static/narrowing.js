// A choice narrows a served list at once, and the keyboard keeps its place.
const form = document.getElementById("narrowing");
if (form) {
  form.addEventListener("change", (event) => {
    form.action = `${location.pathname}#${event.target.name}`;
    form.requestSubmit();
  });
  form.addEventListener("formdata", ({ formData }) => {
    for (const [name, value] of [...formData]) if (!value) formData.delete(name);
  });
  form.querySelector(`select[name="${CSS.escape(location.hash.slice(1))}"]`)?.focus();
  // Going back shows an earlier list, so the controls must be as they were for that one.
  addEventListener("pageshow", () => form.reset());
}
