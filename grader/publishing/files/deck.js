// Typeset the mathematics, fit each slide to the screen, and then start reveal.js.
const WIDTH = 1280, HEIGHT = 720;
const LARGEST_TEXT = 32, SMALLEST_TEXT = 12;
// The least and greatest magnification of a figure.
const SMALLEST_FIGURE = 1.1, LARGEST_FIGURE = 2.2;

function fits(slide) {
  return slide.offsetHeight <= HEIGHT && slide.scrollWidth <= WIDTH;
}

function magnify(figures, factor) {
  for (const figure of figures) {
    figure.style.width = `${Math.min(figure.naturalWidth * factor, WIDTH)}px`;
  }
}

// The text gets the largest size that fits, and the figures get the room that is left.
function fit(slide) {
  const figures = slide.querySelectorAll("img");
  let size = LARGEST_TEXT;
  for (; size >= SMALLEST_TEXT; size--) {
    slide.style.fontSize = `${size}px`;
    magnify(figures, SMALLEST_FIGURE * size / 24);
    if (fits(slide)) break;
  }
  for (let factor = LARGEST_FIGURE; factor > 0.2; factor -= 0.05) {
    magnify(figures, factor);
    if (fits(slide)) break;
  }
}

async function start() {
  await MathJax.startup.defaultPageReady();
  await Promise.allSettled([...document.images].map((image) => image.decode()));
  // The speaker's window lacks the style that hides this copy of each formula.
  document.querySelectorAll(".notes mjx-assistive-mml").forEach((copy) => copy.remove());
  document.querySelectorAll(".slides > section > section").forEach(fit);
  document.querySelector(".reveal").classList.remove("measuring");
  Reveal.initialize({
    width: WIDTH,
    height: HEIGHT,
    margin: 0.08,
    hash: true,
    slideNumber: "c/t",
    transition: "none",
    pdfSeparateFragments: false,
    plugins: [RevealNotes],
  });
}

MathJax.tex.inlineMath = [["$", "$"], ["\\(", "\\)"]];
MathJax.output.linebreaks = { inline: false };
MathJax.startup = { pageReady: start };
