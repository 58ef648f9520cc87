// Building elements. Strings become text nodes, so nothing from Python is ever read as markup.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// Give `parent` these children by changing the ones that it has. Adding or removing an element
// makes the browser restyle much of JupyterLab, and rewriting a text makes a screen reader repeat it.
function patch(parent, children) {
  const old = [...parent.childNodes];
  children.forEach((child, i) => {
    if (!old[i]) parent.append(child);
    else if (!alike(old[i], child)) old[i].replaceWith(child);
    else if (child.nodeType !== Node.TEXT_NODE) {
      for (const { name, value } of child.attributes) {
        if (old[i].getAttribute(name) !== value) old[i].setAttribute(name, value);
      }
      patch(old[i], [...child.childNodes]);
    } else if (old[i].data !== child.data) old[i].data = child.data;
  });
  for (const extra of old.slice(children.length)) extra.remove();
}

function alike(a, b) {
  return a.nodeName === b.nodeName && `${a.getAttributeNames?.()}` === `${b.getAttributeNames?.()}`;
}

function setText(node, text) {
  patch(node, [new Text(text)]);
}
