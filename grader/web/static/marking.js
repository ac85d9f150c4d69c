// Keyboard shortcuts for marking. The page works without them.
const form = document.getElementById("mark");
const points = form.elements.points;
let unsaved = false;

// On a phone, focus would raise the keyboard over the answer.
if (!matchMedia("(pointer: coarse)").matches) {
  points.focus({ preventScroll: true });
  points.select();
}

// An investigation's conclusion lies below its code. Open at the conclusion, with the figure above it.
addEventListener("load", () => {
  const written = document.querySelector(".answer > .work > .work-cell:not(.given) > div > .prose");
  const hasNotice = document.querySelector("main .card:is(.bad, .half)");
  if (written && !hasNotice && scrollY === 0 && written.getBoundingClientRect().top > innerHeight) {
    scrollTo(0, written.getBoundingClientRect().top - 0.7 * innerHeight);
  }
});

document.addEventListener("keydown", (event) => {
  const command = event.ctrlKey || event.metaKey;
  if (event.key === "Enter" && command) {
    event.preventDefault();
    form.requestSubmit();
  } else if (event.key === "Escape") {
    points.focus();
  } else if (/^[a-z]$/.test(event.key) && !command && !event.altKey && !event.target.matches("textarea")) {
    event.preventDefault();
    const target = document.querySelector(`[data-key="${event.key}"]`);
    if (target?.matches("textarea")) target.focus();
    else target?.click();
  }
});

function showTotal() {
  const ticked = [...form.querySelectorAll("[name=item]:checked")];
  const total = ticked.reduce((sum, item) => sum + Number(item.dataset.points), Number(points.value));
  form.elements.total.value = ticked.length || points.value ? Number(total.toFixed(2)) : "–";
}
showTotal();

form.addEventListener("input", () => {
  unsaved = true;
  showTotal();
});
form.addEventListener("submit", () => (unsaved = false));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
