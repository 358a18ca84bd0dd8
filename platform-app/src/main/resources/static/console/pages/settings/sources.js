import { api, path } from '../../api.js';
import { html } from '../../lib.js';
import { ask, confirmDelete } from '../../ui/dialog.js';
import { nameField } from '../../ui/fields.js';
import { act } from '../../ui/notices.js';
import { Card } from '../../ui/parts.js';
import { buttonColumn, PagedTable } from '../../ui/table.js';
import { credentialFields, fieldOf, heading, registration, template, tenantOptions } from './actions/form.js';

const route = (name) => path`/admin/sources/${name}`;
const TYPES = [
  ['rest', 'A paged API (rest)'],
  ['sql', 'A PostgreSQL query (sql)'],
  ['java', 'Written in Java'],
];
const [rest, sql, java] = TYPES.map(
  ([type]) =>
    (form) =>
      form.type === type,
);

const restFields = (field, existing) => [
  field('method', 'Method', { options: [...new Set(['GET', 'POST', existing?.method ?? 'GET'])], when: rest }),
  field('headers', 'Headers', { type: 'pairs', when: rest }),
  field('body', 'Body', {
    ...template(existing?.body),
    examples: ['Field', '{{params.name}}'],
    when: (form) => rest(form) && form.method !== 'GET',
  }),
  field('itemsFrom', 'List of items', { when: rest, hint: 'Its place in the reply, such as /data; blank if the reply is the list.' }),
  field('nextFrom', 'Next page', { when: rest, hint: 'The place of its cursor or address; blank to follow the Link header.' }),
  field('replies', 'Rules for replies', { type: 'json', when: rest }),
  field('succeedsWhen', 'Succeeds when', { type: 'pairs', typed: true, examples: ['/ok', 'true'], when: rest }),
  field('errorFrom', 'Reason for a failure', { when: rest, hint: 'Its place in the reply, such as /error/message.' }),
];

const sqlFields = (field, existing) => [
  field('query', 'Query', { type: 'lines', required: true, when: sql, hint: 'It runs read-only. :tenant and each other :name are bound.' }),
  field('key', 'Key', { required: true, when: sql, hint: 'A unique column to page by.' }),
  {
    name: 'database.username',
    label: 'Database user',
    required: !existing,
    when: sql,
    hint: existing && 'Leave it blank to keep what is set.',
  },
  { name: 'database.password', label: 'Database password', type: 'password', when: sql },
];

function sourceOf({ database, ...form }, existing) {
  const loadFirst = form.loadFirst || existing?.loadFirst != null ? form.loadFirst : undefined;
  if (sql(form)) return { ...form, loadFirst, credentials: database?.username || database?.password ? database : undefined };
  const own = rest(form) && {
    itemsFrom: form.itemsFrom ?? '',
    method: form.method === 'GET' && !existing?.method ? undefined : form.method,
    bodyFormat: existing?.bodyFormat,
  };
  return { ...registration(form, existing), loadFirst, ...own };
}

async function editSource(listed) {
  const existing = listed && (await api().get(route(listed.name)));
  const tenants = await tenantOptions(existing);
  const connected = (await api().items('/admin/actions')).filter((one) => 'hasCredentials' in one).map(({ name }) => name);
  const field = fieldOf(existing);
  const type = existing?.type ?? 'rest';
  const inJava = !['rest', 'sql'].includes(type);
  const onlyRest = (one) => one && { ...one, when: (form) => (rest(form) || (java(form) && one.name === 'secrets')) && one.when(form) };
  ask({
    title: existing ? `Edit ${existing.name}` : 'Add a source',
    fields: [
      nameField(existing),
      field('tenants', 'Tenants', { type: 'checks', options: tenants }),
      { name: 'type', label: 'Type', options: TYPES, value: inJava ? 'java' : type },
      { name: 'javaType', label: 'Name of the type', required: true, value: inJava ? type : '', when: java },
      field('url', 'Address', {
        wide: true,
        required: true,
        when: (form) => !java(form),
        hint: "An API's takes {{params.name}}, {{tenant}} and {{cursor}}. A database's is like postgresql://host:5432/name.",
      }),
      ...restFields(field, existing),
      ...sqlFields(field, existing),
      field('settings', 'Settings', { ...template(existing?.settings), examples: undefined, when: java }),
      ...credentialFields(field, existing, connected).map(onlyRest),
      heading('Loading'),
      field('loadFirst', 'Load all items before any runs', { type: 'checkbox', hint: 'For a source that pages by position.' }),
      field('timeout', 'Timeout for a page', { when: (form) => !java(form), hint: 'Such as 30s.' }),
      field('maxAttempts', 'Most attempts for a page', { type: 'number' }),
      field('resourceKey', 'Resource', { hint: 'It shares the limits of actions with this resource.' }),
    ],
    action: ({ name, ...form }) => api().save(route(name), sourceOf(form, existing), existing),
  });
}

export function Sources() {
  const columns = [
    ['Source', (source) => html`${source.name}<small>${source.url ?? source.type}</small>`, 'text'],
    ['Tenants', (source) => source.tenants.join(', '), 'text'],
    buttonColumn((source) => [
      ['Edit', () => editSource(source)],
      ['Delete', () => confirmDelete(source.name, () => api().delete(route(source.name)))],
    ]),
  ];
  return html`<${Card} title="Sources" tools=${html`<button class="primary" onClick=${() => act(() => editSource())}>Add a source</button>`}>
    <${PagedTable} load=${(page) => api().get('/admin/sources', page)} columns=${columns} empty="No sources yet. Add one, and tenants can run an action on whatever an API or a query returns." />
  <//>`;
}
