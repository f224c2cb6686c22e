// The function table, with its sorting and its search.
import {page} from './data.js';
import {button, counted, element, paragraphs, part, refill, styled, trend} from './dom.js';
import {linkTo, place, visit} from './place.js';

/** More rows would slow the page; searching and sorting reach all the others. */
const MAX_TABLE_ROWS = 500;
/** Far more than the three lines that a name gets. */
const MAX_NAME_PARTS = 60;
const DIGIT_WIDTH = 6.6;
const TABLE_HEADING_HEIGHT = 30;
const BY_NAME = -1;

/** @type {{column: number | null, way: number}} No column means the report's own order. */
const order = {column: null, way: -1};
/** @type {number[]} The items that match the search, in order. */
let listed = [];

/** @param {number} a @param {number} b */
function compareItems(a, b) {
    const [first, second] = [page.items[a], page.items[b]];
    if (order.column === null)
        return a - b;
    if (order.column === BY_NAME)
        return order.way * first.name.localeCompare(second.name, 'en');
    const [x, y] = [first.cells[order.column][1], second.cells[order.column][1]];
    return x === null || y === null ? Number(x === null) - Number(y === null) : order.way * (x - y);
}

/** @param {string} title @param {number} column */
function sortHeading(title, column) {
    const sorted = order.column === column;
    const sort = () => {
        order.way = sorted ? -order.way : column === BY_NAME ? 1 : -1;
        order.column = column;
        showTable();
        part('functions').querySelectorAll('button')[column + 1].focus({preventScroll: true});
    };
    return element('th', {'aria-sort': sorted && (order.way > 0 ? 'ascending' : 'descending')},
        button({title: `Sort by ${title}`}, sort, title));
}

/** @param {number} item */
function linkToItem(item) {
    return linkTo({view: place.view === 'graph' ? 'graph' : 'code', item, side: 0, row: -1});
}

/**
 * Lets a long name wrap between its parts.
 * @param {string} name
 */
function breakable(name) {
    return name.split(/(?<=::|[.,(<])/, MAX_NAME_PARTS).flatMap(text => [text, element('wbr', '')]);
}

/** @param {number} index */
function itemRow(index) {
    const {name, detail, cells, direction, problem} = page.items[index];
    const row = element('tr', {'data-item': index, class: problem && 'codeless'},
        element('th', {scope: 'row'}, element('a', {title: name}, ...breakable(name))),
        element('td', {class: 'detail', title: problem || detail}, trend(direction), detail),
        ...cells.map(([text]) => element('td', '', text)));
    row.addEventListener('click', event =>
        event.target instanceof HTMLAnchorElement || visit(linkToItem(index)));
    return row;
}

/** @param {Element} row Brought into view in the table, while the window stays where it is. */
function revealInTable(row) {
    const scroller = /** @type {HTMLElement} */ (part('functions').parentElement);
    const [own, room] = [row, scroller].map(each => each.getBoundingClientRect());
    scroller.scrollTop += Math.min(own.top - room.top - TABLE_HEADING_HEIGHT,
        Math.max(0, own.bottom - room.bottom));
}

/**
 * Marks the present function, and points the links at the present view.
 * @param {boolean} reveals Whether it is brought into view.
 */
export function markTable(reveals) {
    for (const row of part('functions').querySelectorAll('tr[data-item]')) {
        const item = Number(row.getAttribute('data-item'));
        const link = /** @type {HTMLAnchorElement} */ (row.querySelector('a'));
        const current = item === place.item;
        link.href = linkToItem(item);
        link.tabIndex = current || item === listed[0] ? 0 : -1;
        row.setAttribute('aria-current', String(current));
        if (current && reveals)
            revealInTable(row);
    }
}

export function showTable() {
    const search = /** @type {HTMLInputElement} */ (part('search'));
    const words = search.value.toLowerCase().split(/\s+/);
    listed = [...page.items.keys()].filter(item => {
        const text = `${page.items[item].name} ${page.items[item].detail}`.toLowerCase();
        return words.every(word => text.includes(word));
    }).sort(compareItems);
    refill(part('functions'),
        element('thead', '', element('tr', '', sortHeading('Function', BY_NAME),
            ...page.headings.map(sortHeading))),
        element('tbody', '', ...listed.slice(0, MAX_TABLE_ROWS).map(itemRow)));
    const shown = Math.min(listed.length, MAX_TABLE_ROWS);
    refill(part('count'), shown < page.items.length && `${shown} of `,
        counted(page.items.length, 'function'), ...paragraphs(page.remainder));
    markTable(false);
    /** @type {HTMLElement} */ (part('functions').parentElement).scrollTop = 0;
}

/**
 * Opens the function below or above the present one, or the first.
 * @param {number} way
 */
export function moveItem(way) {
    const item = listed[way ? listed.indexOf(place.item) + way : 0];
    if (item !== undefined)
        visit(linkToItem(item));
}

export function setUpTable() {
    const widths = page.headings.map((heading, column) => 2 + page.items.reduce(
        (most, {cells}) => Math.max(most, cells[column][0].length), Math.min(heading.length, 10)));
    styled(document.body, {
        '--cells': widths.map(width => `${width * DIGIT_WIDTH}px`).join(' ') || '0px',
        '--cells-width': `${widths.reduce((sum, width) => sum + width * DIGIT_WIDTH, 0)}px`,
    });
    part('search').addEventListener('input', showTable);
    part('search').addEventListener('keydown', event => {
        if (event.key === 'Enter' && listed.length) {
            moveItem(0);
            part('search').blur();
        }
    });
    showTable();
}
