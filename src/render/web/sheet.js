// A listing on screen. Long ones are made in chunks, as they come into view.
import {foldElement, headingElement, slotElement} from './cells.js';
import {NO_ALIGNMENT, addressOf, alignmentOf, extraOf, isDiff, page, sideLabel, textOf}
    from './data.js';
import {button, dotted, element, refill, styled} from './dom.js';
import {LINE_HEIGHT, drawJumps, layJumps} from './jumps.js';
import {alignedLines, locateRows, plainLines} from './lines.js';
import {panesOf} from './pane.js';
import {settings} from './place.js';

/** @typedef {import('./pane.js').Pane} Pane */
/** @typedef {import('./data.js').Fold} Fold */

const CHUNK_LINES = 100;
/** Chunks this many lines from the view are made, so the browser's own search sees them too. */
const LINES_AHEAD = 400;
/** What the mnemonic's padding may add to an instruction's text. */
const TEXT_PADDING = 8;

/** @type {Set<Fold>} They stay open while the reader is elsewhere. */
const openedFolds = new Set();

/**
 * The widths of the columns that depend on the code: in characters, or as a share of the rest.
 * @param {Pane} pane
 */
function columnWidths({code}) {
    const last = code.rows[code.rows.length - 1];
    /** @param {(row: import('./data.js').Row) => number} measure */
    const widest = measure => code.rows.reduce((most, row) => Math.max(most, measure(row)), 0);
    return {
        '--offset': Math.max(6, settings.addresses && last ? addressOf(code, last).length - 2 : 0),
        '--bytes': Math.max(5, Math.min(22, widest(row => row[1].length))),
        '--text': widest(row => textOf(code, row).length) + TEXT_PADDING,
        '--source': code.sources.some(({text}) => text) ? 5 : 3,
        '--label': widest(row => (extraOf(row).label || '').length) + 2,
    };
}

/** @param {number} item @param {number} side @param {boolean} isFilled */
function sideHeading(item, side, isFilled) {
    const routine = page.items[item].routines[side];
    const {name} = page.sides[side];
    const facts = routine ? routine.facts.split(' · ').filter(fact => !name.startsWith(fact)) : [];
    const about = routine ? routine.problem || dotted(...facts) : 'not here';
    return element('div', {class: isFilled ? 'slot' : 'slot void', title: dotted(name, about)},
        element('b', '', sideLabel(side)),
        (isFilled || !isDiff) && element('span', 'side-name', name),
        element('span', 'side-facts', about));
}

export class Sheet {
    /** @param {number} item */
    constructor(item) {
        this.item = item;
        this.panes = panesOf(item);
        this.alignment = alignmentOf(item);
        /** @type {import('./lines.js').Line[]} */
        this.lines = [];
        /** @type {({lineOf: Int32Array, widths: Record<string, number>} &
         *          ReturnType<typeof layJumps> | null)[]} */
        this.layouts = [];
        /** @type {HTMLElement[]} */
        this.chunks = [];
        this.selected = {side: 0, row: -1};
        this.root = element('div',
            {class: 'sheet scroller', tabindex: 0, role: 'group', 'aria-label': 'Code'});
        this.watcher = new IntersectionObserver(entries => {
            for (const {isIntersecting, target} of entries) {
                if (isIntersecting)
                    this.fillChunk(this.chunks.indexOf(/** @type {HTMLElement} */ (target)));
            }
        }, {root: this.root, rootMargin: `${LINES_AHEAD * LINE_HEIGHT}px`});
        this.build();
    }

    /** The first and the last line that are in view. */
    linesInView() {
        const {scrollTop, clientHeight} = this.root;
        const headings = this.panes.length > 1 ? 4 : 3;
        const first = Math.ceil(scrollTop / LINE_HEIGHT);
        return [first, first + Math.max(0, Math.floor(clientHeight / LINE_HEIGHT) - headings)];
    }

    /** The row that the reader is most likely looking at: the chosen one, or the nearest. */
    rowInView() {
        const [first, last] = this.linesInView();
        const chosen = this.lineOf(this.selected.side, this.selected.row);
        if (chosen >= Math.max(0, first - 1) && chosen <= last + 1)
            return this.selected;
        const rows = this.lines.slice(first, last + 1).flatMap(({slots}) => slots.flatMap(
            (slot, side) => slot && slot.kind === 'row' ? [{side, ...slot}] : []).reverse());
        /** @param {{side: number, row: number}} at */
        const weight = ({side, row}) => /** @type {Pane} */ (this.panes[side]).weightOf(row);
        return rows.find(({step}) => step) ||
            rows.reduce((best, each) => weight(each) > weight(best) ? each : best, rows[0]) ||
            {side: 0, row: -1};
    }

    /** Lays everything out again after a switch changed, around the row in view. */
    rebuild() {
        const {side, row} = this.rowInView();
        const below = this.lineOf(side, row) * LINE_HEIGHT - this.root.scrollTop;
        this.build();
        if (row >= 0)
            this.root.scrollTop = this.lineOf(side, row) * LINE_HEIGHT - below;
        this.fillInView();
    }

    /** @param {Fold} fold Opened or closed; the lines above it stay where they are. */
    flipFold(fold) {
        if (!openedFolds.delete(fold))
            openedFolds.add(fold);
        this.build();
    }

    build() {
        const {panes, alignment} = this;
        this.lines = alignment ? alignedLines(panes, alignment, openedFolds) : plainLines(panes);
        this.layouts = panes.map(pane => {
            if (!pane)
                return null;
            const lineOf = locateRows(this.lines, pane, (alignment || NO_ALIGNMENT).steps);
            return {lineOf, widths: columnWidths(pane),
                ...layJumps(pane.code, lineOf, this.lines)};
        });
        this.watcher.disconnect();
        this.chunks = [];
        for (let first = 0; first < this.lines.length; first += CHUNK_LINES) {
            const height = Math.min(CHUNK_LINES, this.lines.length - first) * LINE_HEIGHT;
            this.chunks.push(styled(element('div', 'chunk'), {height: `${height}px`}));
        }
        const {scrollTop} = this.root;
        refill(this.root, styled(element('div', 'paper', this.heading(), ...this.chunks),
            {'--sides': panes.length, ...this.widths()}));
        this.root.scrollTop = scrollTop;
        this.fillInView();
        this.chunks.forEach(chunk => this.watcher.observe(chunk));
    }

    /** Each column is as wide as its widest side needs, so that the sides look alike. */
    widths() {
        /** @type {Record<string, number>} */
        const widths = {};
        for (const layout of this.layouts) {
            const wanted = layout ? {...layout.widths, '--gutter': layout.width} : {};
            for (const [name, width] of Object.entries(wanted))
                widths[name] = Math.max(widths[name] || 0, width);
        }
        return widths;
    }

    heading() {
        const names = this.panes.map((pane, side) => sideHeading(this.item, side, pane !== null));
        return element('div', 'headings',
            names.length > 1 && element('div', 'line sides', ...names),
            element('div', 'line', ...this.panes.map(headingElement)));
    }

    /** @param {number} index */
    lineElement(index) {
        const {slots, fold, unfolded} = this.lines[index];
        const either = fold || unfolded;
        if (!either) {
            return element('div', {class: 'line', 'data-line': index},
                ...this.panes.map((pane, side) => slotElement(pane, slots[side])));
        }
        const flip = () => {
            this.flipFold(either);
            this.root.focus({preventScroll: true});
        };
        const title = fold ? 'Show these rows' : 'Fold these rows';
        return button({class: fold ? 'line fold' : 'line unfolded', title, 'data-line': index},
            flip, ...this.panes.map((pane, side) =>
                foldElement(pane, either.costs[side], `${fold ? '⋯' : '▾'} ${either.text}`)));
    }

    /** What is on screen must not wait for the watcher, which reports a frame later. */
    fillInView() {
        const top = this.root.scrollTop / LINE_HEIGHT;
        for (const line of [top, top + window.innerHeight / LINE_HEIGHT])
            this.fillChunk(Math.floor(line / CHUNK_LINES));
    }

    /** @param {number} chunk */
    firstLineOf(chunk) {
        return chunk * CHUNK_LINES;
    }

    /** @param {number} index */
    fillChunk(index) {
        const chunk = this.chunks[index];
        if (!chunk || chunk.firstChild)
            return;
        const first = this.firstLineOf(index);
        const lines = this.lines.slice(first, first + CHUNK_LINES);
        chunk.append(...lines.map((_, i) => this.lineElement(first + i)));
        // Each side's arrows hang from the gutter of the chunk's first line.
        this.layouts.forEach((layout, side) => {
            const gutter = chunk.children[0].children[side].querySelector('.gutter');
            if (layout && gutter) {
                gutter.append(element('span', {class: 'arrows', 'data-of': side},
                    drawJumps(layout, first, lines.length)));
            }
        });
        this.markSelection(chunk);
    }

    /** @param {HTMLElement} within */
    markSelection(within) {
        const {side, row} = this.selected;
        for (const old of within.querySelectorAll('.selected'))
            old.classList.remove('selected');
        const marked = `[data-side="${side}"][data-row="${row}"], ` +
            `[data-of="${side}"] :is([data-from="${row}"], [data-to="${row}"])`;
        for (const found of within.querySelectorAll(marked))
            found.classList.add('selected');
    }

    /**
     * The line of a row, or -1 if there is no such row.
     * @param {number} side @param {number} row
     */
    lineOf(side, row) {
        const layout = this.layouts[side];
        return layout && row >= 0 && row < layout.lineOf.length ? layout.lineOf[row] : -1;
    }

    /**
     * Brings a line into view, unless it is there.
     * @param {number} line
     */
    reveal(line) {
        const {root} = this;
        const top = line * LINE_HEIGHT;
        const room = root.clientHeight - (this.panes.length > 1 ? 3 : 2) * LINE_HEIGHT - 12;
        const beyond = Math.max(root.scrollTop - top, top - root.scrollTop - room);
        if (beyond > 3 * LINE_HEIGHT)
            root.scrollTop = top - room / 3;
        else if (beyond > 0)
            root.scrollTop += top < root.scrollTop ? -beyond : beyond;
        this.fillInView();
    }

    /**
     * Marks a row and shows it, opening its fold.
     * @param {number} side @param {number} row
     */
    select(side, row) {
        this.selected = {side, row};
        const {fold} = this.lines[this.lineOf(side, row)] || {};
        if (fold)
            this.flipFold(fold);
        if (this.lineOf(side, row) >= 0)
            this.reveal(this.lineOf(side, row));
        this.markSelection(this.root);
        // In a narrow window, the sheet itself or the chosen side may be out of sight.
        const slot = this.root.querySelector('.slot.selected');
        if (slot)
            slot.scrollIntoView({block: 'nearest', inline: 'nearest'});
    }
}
