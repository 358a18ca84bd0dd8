import { kept } from '../../address.js';
import { ago, literal } from '../../format.js';
import { html } from '../../lib.js';

import { badge, Card, Empty } from '../../ui/parts.js';
import { PagedTable } from '../../ui/table.js';

const SHOWN = 20;

const attempts = ({ failedAttempts, error }) =>
  failedAttempts.length ? failedAttempts.map((attempt) => html`<div>${attempt.error} <small>${ago(attempt.at)}</small></div>`) : error;

const COLUMNS = [
  ['Line', (result) => result.line ?? '–', 'number'],
  ['Item', (result) => literal(result.item), 'code'],
  ['Status', (result) => badge(result.status)],
  ['What went wrong', attempts, 'text'],
];

async function pageOf(search, { q, cursor }) {
  const rows = await search({ q, limit: SHOWN + 1, fromIndex: cursor });
  return { items: rows.slice(0, SHOWN), next: rows[SHOWN]?.index };
}

/** It searches on Enter, since a search may read millions of items. */
export function ItemSearch({ search }) {
  const [q, setQ] = kept('item');
  const tools = html`<input type="search" aria-label="Find an item" placeholder="Find an item" defaultValue=${q} onChange=${(event) => setQ(event.target.value.trim())} />`;
  return html`<${Card} title="Items" tools=${tools}>
    ${q ? html`<${PagedTable} load=${(page) => pageOf(search, page)} filter=${{ q }} every=${30_000} columns=${COLUMNS} empty="No item holds this text." />` : html`<${Empty}>Type an address, a name or an id, and press Enter, to see what happened to its row.<//>`}
  <//>`;
}
