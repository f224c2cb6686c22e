// Where the reader is, kept in the address so that links and the back button work.
import {hasCode, page} from './data.js';
import {part} from './dom.js';

/**
 * @typedef {object} Place
 * @property {string} view 'code', 'graph' or 'flame'.
 * @property {number} item
 * @property {number} side
 * @property {number} row -1 for none.
 * @property {number} zoom The frame that fills the flame graph's width.
 */

/** What the switches are set to, and the register or label whose uses are highlighted. */
export const settings = {
    ...page.settings,
    // A single side has room for these beside its code.
    source: page.settings.source || page.sides.length === 1,
    blocks: page.sides.length === 1,
    counts: true,
    whole: false,
    use: '',
};

/** @type {Place} */
export const place = {view: 'code', item: 0, side: 0, row: -1, zoom: 0};

const firstWithCode = Math.max(0,
    page.items.findIndex((_, item) => page.sides.some((_side, side) => hasCode(item, side))));

const SAVE_DELAY_MS = 150;
let pendingSave = 0;

/** @param {Partial<Place>} changes To the present place. */
export function linkTo(changes) {
    const {view, item, side, row, zoom} = {...place, ...changes};
    return `#function=${item}` + (side ? `&side=${side}` : '') + (row >= 0 ? `&row=${row}` : '') +
        (view === 'code' ? '' : `&view=${view}`) +
        (view === 'flame' && zoom ? `&zoom=${zoom}` : '');
}

/** Takes the place from the address, which anyone may have edited. */
export function readPlace() {
    const fields = new URLSearchParams(location.hash.slice(1));
    /** @param {string} name @param {number} limit @param {number} otherwise */
    const index = (name, limit, otherwise) => {
        const value = Number.parseInt(fields.get(name) || '', 10);
        return value >= 0 && value < limit ? value : otherwise;
    };
    clearTimeout(pendingSave);
    place.view = ['graph', 'flame'].find(view => view === fields.get('view')) || 'code';
    place.item = index('function', page.items.length, firstWithCode);
    place.zoom = index('zoom', page.flame ? page.flame.frames.length : 0, 0);
    place.side = index('side', page.sides.length, 0);
    place.row = index('row', Infinity, -1);
}

/** How far each part of the stage is scrolled. */
export function scrollPositions() {
    return [...part('stage').querySelectorAll('.scroller')]
        .map(({scrollLeft, scrollTop}) => ({left: scrollLeft, top: scrollTop}));
}

/** @param {ScrollToOptions[]} positions */
export function restoreScrolling(positions) {
    part('stage').querySelectorAll('.scroller')
        .forEach((each, i) => positions[i] && each.scrollTo(positions[i]));
}

/** A position in pixels means the same only while these stay as they are. */
function layoutKey() {
    return [settings.noise, settings.whole, settings.source].join();
}

/** The positions with which this place was left, if it was seen before. */
export function savedPositions() {
    const {state} = history;
    return state && state.layout === layoutKey() ? state.positions : [];
}

/** Makes the present place the one that the back button returns to. */
export function savePlace() {
    clearTimeout(pendingSave);
    history.replaceState({layout: layoutKey(), positions: scrollPositions()}, '', linkTo({}));
}

/** Browsers refuse to change the address as fast as a held key repeats. */
export function savePlaceSoon() {
    clearTimeout(pendingSave);
    pendingSave = setTimeout(savePlace, SAVE_DELAY_MS);
}

/** @param {string} link */
export function visit(link) {
    savePlace();
    location.hash = link;
}
