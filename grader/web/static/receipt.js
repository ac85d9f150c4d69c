// Fills in the results once the file is graded, without a reload that would take the focus.
const results = document.getElementById("results");

async function lookAgain() {
  try {
    const page = await (await fetch(location.href)).text();
    const fresh = new DOMParser().parseFromString(page, "text/html").getElementById("results");
    if (fresh && fresh.dataset.status !== "pending") {
      results.replaceChildren(...fresh.childNodes);
      return;
    }
  } catch {
    // The site may be restarting: the file is safe, so just try again.
  }
  setTimeout(lookAgain, 3000);
}
setTimeout(lookAgain, 1000);
