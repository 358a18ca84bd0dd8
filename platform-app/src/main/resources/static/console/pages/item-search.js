import { kept } from '../address.js';
import { ago, literal } from '../format.js';
import { html } from '../lib.js';
import { useLive } from '../live.js';
import { badge, Card, Empty, shown } from '../ui/parts.js';
import { Table } from '../ui/table.js';

const SHOWN = 20;

const attempts = ({ failedAttempts, error }) =>
  failedAttempts.length ? failedAttempts.map((attempt) => html`<div>${attempt.error} <small>${ago(attempt.at)}</small></div>`) : error;

const COLUMNS = [
  ['Line', (result) => result.line ?? '–', 'number'],
  ['Item', (result) => literal(result.item), 'code'],
  ['Status', (result) => badge(result.status)],
  ['What went wrong', attempts, 'text'],
];

const Found = ({ search, q }) =>
  shown(
    useLive(() => search({ q, limit: SHOWN }), [q], 30_000),
    (rows) =>
      html`<${Table} rows=${rows} columns=${COLUMNS} empty="No item holds this text." />${rows.length === SHOWN && html`<${Empty}>These are the first ${SHOWN}.<//>`}`,
  );

/** It searches on Enter, since a search may read millions of items. */
export function ItemSearch({ search }) {
  const [q, setQ] = kept('item');
  const tools = html`<input type="search" aria-label="Find an item" placeholder="Find an item" defaultValue=${q} onChange=${(event) => setQ(event.target.value.trim())} />`;
  return html`<${Card} title="Items" tools=${tools}>
    ${q ? html`<${Found} search=${search} q=${q} />` : html`<${Empty}>Type an address, a name or an id, and press Enter, to see what happened to its row.<//>`}
  <//>`;
}
