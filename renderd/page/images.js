// images - tell a page that waits for an image that it has loaded. The browser loads none, and sends no event.

/* global Event, state, wrap, after */
/* exported loadImages */

const MOST_ROUNDS = 100; // of images that are loaded one after another

let rounds = 0;

function awaitImage(image) {
  if (image?.localName === "img" && !state.images.has(image)) state.images.set(image, "");
}

after(EventTarget.prototype, "addEventListener", (_, target, [type]) => type === "load" && awaitImage(target));
const handler = Object.getOwnPropertyDescriptor(HTMLElement.prototype, "onload");
after(handler, "set", (_, element) => awaitImage(element));
Object.defineProperty(HTMLImageElement.prototype, "onload", handler);
wrap(HTMLImageElement.prototype, "decode", async () => {});

// Sends "load" once for each source that an image with a listener has had. Returns whether there was any.
function loadImages() {
  if (rounds === MOST_ROUNDS) return false;
  for (const image of document.querySelectorAll("img[onload]")) awaitImage(image);
  const due = [...state.images].filter(([image, loaded]) => image.src && image.src !== loaded);
  for (const [image] of due) {
    state.images.set(image, image.src);
    image.dispatchEvent(new Event("load"));
  }
  if (due.length) rounds++;
  return due.length > 0;
}
