// The headings: of the whole page, and of the function that is shown.
import {isDiff, page, sideLabel, warnings} from './data.js';
import {counted, dotted, element, paragraphs, part, refill, trend} from './dom.js';
import {place} from './place.js';
import {drawPlot} from './plot.js';

/** @param {import('./data.js').Item} item */
function factsOf({facts, detail, routines}) {
    const [routine] = routines;
    const threads = routines.map((each, side) => each && each.threads &&
        (routines.length > 1 ? `${sideLabel(side)} ${each.threads}` : each.threads));
    if (isDiff)
        return dotted(facts, detail, ...threads);
    return routines.length === 1 && routine ?
        dotted(routine.facts, routine.object, ...threads) : detail;
}

export function showHeading() {
    const item = page.items[place.item];
    const about = place.view === 'flame' || !item ? null : item;
    refill(part('heading'), about ? element('div', '',
        element('h2', {title: about.name}, about.name),
        element('p', 'muted', trend(about.direction), factsOf(about))) :
        element('div', '', element('h2', '', item ? 'Call stacks' : ''),
            element('p', 'muted', item && 'Callers above, what they called below')),
    about && about.plot && drawPlot(about.plot));
}

function benchmarkTable() {
    const benchmarks = page.benchmarks || [];
    const headings = isDiff ? ['Base', 'New', 'Change', 'Benchmark'] : ['Each', 'Benchmark'];
    return benchmarks.length > 0 && element('table', 'benchmarks',
        element('tr', '', ...headings.map(heading => element('th', '', heading))),
        ...benchmarks.map(({name, direction, cells}) => element('tr', '',
            ...cells.map((cell, i) => element('td', '', i === 2 && trend(direction), cell)),
            element('td', '', name))));
}

export function showSummary() {
    const title = isDiff ? page.headline : page.title;
    document.title = `${page.title} · hotasm`;
    refill(part('summary'), element('h1', {title}, trend(page.direction), title),
        !isDiff && element('span', 'muted', page.headline));
    refill(part('notes'), ...paragraphs(page.notes), benchmarkTable(), warnings.length > 0 &&
        element('details', {class: 'warnings', open: warnings.length < 3 && 'open'},
            element('summary', '', counted(warnings.length, 'warning')),
            ...warnings.map(warning => element('p', '', warning))));
    refill(part('runs'), page.plot && drawPlot(page.plot));
}
