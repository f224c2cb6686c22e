// The data that hotasm wrote into the page. Every figure arrives as finished text.

/**
 * Samples, weight, time, then the text for each denominator; a diff has one text.
 * @typedef {[number, number, string, ...string[]]} Cost
 */
/** @typedef {(Cost | null)[]} Costs One for each event; null where nothing was counted. */

/**
 * @typedef {object} Counter An event.
 * @property {string} name
 * @property {boolean} [hasBases] Whether there is a choice of denominators.
 * @property {number} [samples] Left out, like `shown`, where a listing gave only percentages.
 * @property {number} [shown] The samples in the page's functions.
 */

/**
 * @typedef {object} Side A report, a column of one, or a side of a diff.
 * @property {string} name
 * @property {Counter[]} events
 * @property {number} event The one that ranks.
 */

/**
 * @typedef {object} Routine A function on one side.
 * @property {string} name Without its tier.
 * @property {string} title
 * @property {string} object
 * @property {string} [address]
 * @property {string} [threads] Where its cost fell.
 * @property {string} facts
 * @property {Costs} [cost]
 * @property {string} [problem]
 */

/**
 * @typedef {object} Plot Each side's cost in each run.
 * @property {[number, string][][]} runs
 * @property {[number, string][]} means
 */

/**
 * @typedef {object} Item A row of the function table.
 * @property {string} name
 * @property {string} detail
 * @property {[string, number | null][]} cells Text, and what it sorts by.
 * @property {(Routine | null)[]} routines By side.
 * @property {string} [facts]
 * @property {string} [problem]
 * @property {string} [why] In lines.
 * @property {string} [parts] A table of lines or handlers, in columns that spaces align.
 * @property {number} [direction] 1 if it got worse, -1 if better.
 * @property {Plot} [plot]
 */

/** @typedef {[string, string?]} Identity A function's title, and its object if that is known. */

/**
 * Parent, name, then for each side its samples, weight and text. Parents come first.
 * @typedef {[number, number, ...[number, number, string][]]} Frame
 */

/**
 * @typedef {object} Page
 * @property {'report' | 'diff'} kind
 * @property {string} title
 * @property {string} headline
 * @property {string} notes In lines.
 * @property {string} remainder Tells of the functions that are not in the page.
 * @property {{name: string, direction?: number, cells: string[]}[]} [benchmarks]
 * @property {Side[]} sides
 * @property {string[]} headings Of the items' cells.
 * @property {Item[]} items
 * @property {{basis: number, noise: boolean, source: boolean, addresses: boolean, bytes: boolean}}
 *     settings
 * @property {{names: Identity[], frames: Frame[]}} [flame]
 * @property {number} [direction]
 * @property {Plot} [plot]
 */

/**
 * @typedef {object} Extra What only some rows have.
 * @property {string} [address] Where it does not follow from the offset.
 * @property {string} [label]
 * @property {number} [target] A row.
 * @property {string} [callee]
 * @property {string} [calleeAt] Its address, if the row has it: then it is in the same object.
 * @property {Identity[]} [reached] What a call was seen to reach.
 * @property {string} [count] How often it ran.
 * @property {string} [comment]
 * @property {boolean} [padding]
 * @property {number} [source] Where the source line changes; -1 for none.
 * @property {Costs} [cost]
 */

/**
 * Offset, bytes, then the mnemonic and the operands' tokens as indexes of words.
 * @typedef {[number | null, string, number, number[], Extra?]} Row
 */
/** @typedef {[string, string, number?]} Word Text, kind, and a register's family. */
/** @typedef {{first: number, next: number[], cost?: Costs}} Block */
/** @typedef {{head: number, depth: number, rows: number, counts?: string, cost?: Costs}} Loop */
/** @typedef {{file: number, line: number, text: string, inlined?: string, cost?: Costs}} Source */

/**
 * @typedef {object} Code
 * @property {string} [start] The address of offset 0.
 * @property {boolean} [hasCounts]
 * @property {Row[]} rows
 * @property {Word[]} words
 * @property {Costs[]} costs In the page, each `cost` is an index of these; codeOf() resolves it.
 * @property {string[]} files
 * @property {Source[]} sources
 * @property {Block[]} blocks
 * @property {Loop[]} loops
 * @property {[number, number][]} cases Where jump tables lead from and to.
 */

/**
 * The row on each side or -1, then, unless they are the same: the change, each side's tokens that
 * differ (-1 is the mnemonic, -2 the comment), and a moved instruction's row on its other side.
 * @typedef {[number, number, string?, number[][]?, number?]} Step
 */
/** @typedef {{first: number, count: number, text: string, costs: string[]}} Fold */
/** @typedef {{notes: string, steps: Step[], folds: Fold[]}} Alignment */

/** @type {Alignment} */
export const NO_ALIGNMENT = {notes: '', steps: [], folds: []};
const NO_EXTRA = Object.freeze({});
/** @type {Map<string, unknown>} */
const parsed = new Map();

/**
 * Each function's code is an element of its own, so that only what is looked at is parsed.
 * @param {string} id @param {(value: any) => void} [prepare] Called after parsing.
 */
function embedded(id, prepare) {
    if (!parsed.has(id)) {
        const holder = document.getElementById(id);
        parsed.set(id, holder && JSON.parse(holder.textContent || ''));
        if (holder && prepare)
            prepare(parsed.get(id));
    }
    return parsed.get(id);
}

export const page = /** @type {Page} */ (embedded('page'));
export const {warnings} = /** @type {{warnings: string[]}} */ (embedded('ending'));
export const isDiff = page.kind === 'diff';

/**
 * "Base" or "New", or the letter of a column, as the table's headings have them.
 * @param {number} side
 */
export function sideLabel(side) {
    return page.headings[side];
}

/** @param {Code} code */
function resolveCosts({rows, sources, blocks, loops, costs}) {
    for (const holders of [rows.map(extraOf), sources, blocks, loops]) {
        for (const holder of holders) {
            if (holder.cost !== undefined)
                holder.cost = costs[Number(holder.cost)];
        }
    }
}

/** @param {number} item @param {number} side */
export function codeOf(item, side) {
    return /** @type {Code | null} */ (embedded(`code-${item}-${side}`, resolveCosts));
}

/** @param {number} item */
export function alignmentOf(item) {
    return /** @type {Alignment | null} */ (embedded(`alignment-${item}`));
}

/** @param {Row} row @returns {Extra} */
export function extraOf(row) {
    return row[4] || NO_EXTRA;
}

/** @param {Code} code @param {Row} row */
export function addressOf(code, row) {
    const follows = code.start && row[0] !== null;
    return extraOf(row).address ||
        (follows ? '0x' + (BigInt(code.start || 0) + BigInt(row[0] || 0)).toString(16) : '');
}

/** @param {Code} code @param {Row} row */
export function textOf(code, row) {
    return `${code.words[row[2]][0]} ${row[3].map(word => code.words[word][0]).join('')}`.trim();
}

/** @param {Costs | undefined} costs @param {number} event */
export function costIn(costs, event) {
    return (costs && costs[event]) || null;
}

/** @param {Costs | undefined} costs @param {number} event */
export function weightIn(costs, event) {
    const cost = costIn(costs, event);
    return cost ? cost[1] : 0;
}

/** @param {number} item @param {number} side */
export function hasCode(item, side) {
    return document.getElementById(`code-${item}-${side}`) !== null;
}

/** @type {Map<string, {item: number, routine: Routine}[]>[]} By name, title and address. */
const routinesByKey = page.sides.map((_, side) => {
    const index = new Map();
    page.items.forEach(({routines}, item) => {
        const routine = hasCode(item, side) && routines[side];
        for (const key of routine ? new Set([routine.name, routine.title, routine.address]) : []) {
            if (!index.has(key))
                index.set(key, []);
            index.get(key).push({item, routine});
        }
    });
    return index;
});

/**
 * The first item with code that has this name, title or address and passes the test, or -1.
 * @param {number} side @param {string} key @param {(routine: Routine) => boolean} test
 */
export function findItem(side, key, test) {
    const found = (routinesByKey[side].get(key) || []).find(({routine}) => test(routine));
    return found ? found.item : -1;
}

/** @param {number} side @param {Identity} identity */
export function itemOf(side, [title, object]) {
    return findItem(side, title, routine => routine.title === title && routine.object === object);
}
