export const byId = (id) => document.getElementById(id);

/** Strings among the children become text, never markup. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const isShown = (part) => !part.closest("[hidden]");
