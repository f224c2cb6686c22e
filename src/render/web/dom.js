// Making elements. Strings only ever become text nodes, so no name can become markup.

/** @typedef {Node | string | false | null | undefined} Child Anything false is left out. */
/** @typedef {Record<string, string | number | false | undefined>} Attributes */

/**
 * @template {Element} T
 * @param {T} made @param {string | Attributes} attributes A string is the class.
 * @param {Child[]} children
 */
function furnish(made, attributes, children) {
    const all = typeof attributes === 'string' ? {class: attributes} : attributes;
    for (const [name, value] of Object.entries(all)) {
        if (value || value === 0)
            made.setAttribute(name, String(value));
    }
    for (const child of children) {
        if (child)
            made.append(child);
    }
    return made;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string | Attributes} attributes @param {Child[]} children
 */
export function element(tag, attributes, ...children) {
    return furnish(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {string | Attributes} attributes @param {Child[]} children */
export function shape(tag, attributes, ...children) {
    return furnish(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes,
        children);
}

/**
 * Sets style properties, which the page's policy forbids as attributes.
 * @template {HTMLElement} T
 * @param {T} target @param {Record<string, string | number>} properties
 */
export function styled(target, properties) {
    for (const [name, value] of Object.entries(properties))
        target.style.setProperty(name, String(value));
    return target;
}

/** @param {string | Attributes} attributes @param {() => void} act @param {Child[]} children */
export function button(attributes, act, ...children) {
    const made = element('button', attributes, ...children);
    made.addEventListener('click', act);
    return made;
}

/** @param {HTMLElement} parent @param {Child[]} children */
export function refill(parent, ...children) {
    parent.replaceChildren();
    return furnish(parent, {}, children);
}

/**
 * An element of the page's skeleton.
 * @param {string} id
 */
export function part(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * The nearest element around an event's target.
 * @param {Event} event @param {string} selector
 */
export function around(event, selector) {
    const found = event.target instanceof Element && event.target.closest(selector);
    return found instanceof HTMLElement ? found : null;
}

/** @param {string} text One paragraph for each of its lines. */
export function paragraphs(text) {
    return text.split('\n').filter(Boolean).map(line => element('p', '', line));
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
    return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}

/** @param {Child[]} parts The strings among them, joined by dots. */
export function dotted(...parts) {
    return parts.filter(Boolean).join(' · ');
}

/**
 * A triangle, so that worse and better do not differ by colour alone.
 * @param {number} [way]
 */
export function trend(way) {
    if (!way)
        return null;
    const name = way > 0 ? 'worse' : 'better';
    return element('span', {class: `trend ${name}`, role: 'img', 'aria-label': name},
        way > 0 ? '▲' : '▼');
}
