import { api, path } from '../../../api.js';
import { ask } from '../../../ui/dialog.js';
import { nameField, tenantNames } from '../../../ui/fields.js';
import { fitsRows } from '../../../ui/pairs.js';

const TYPES = [
  ['http', 'A service written for Sluice (http)'],
  ['rest', 'An existing API (rest)'],
  ['email', 'Email'],
  ['pull', 'Your own workers (pull)'],
  ['java', 'Written in Java'],
];
const AUTH_TYPES = [
  ['', 'None'],
  ['bearer', 'Bearer token'],
  ['basic', 'User name and password'],
  ['header', 'Token in a header'],
  ['oauth2', 'OAuth2 client credentials'],
];
const METHODS = ['POST', 'PUT', 'PATCH', 'DELETE', 'GET'];
const RULES =
  'The first that matches decides, as in [{"status": 403, "when": {"/code": "LIMIT"}, "then": "wait"}]. then is succeed, fail, retry, wait, unauthorized or split.';
const KEPT = 'Leave it blank to keep what is set.';

const ofType =
  (...types) =>
  (form) =>
    types.includes(form.type);
const ownsCredentials = (form) => ofType('http', 'rest', 'java')(form) && !form.credentialsOf;
const signsIn =
  (...types) =>
  (form) =>
    ownsCredentials(form) && types.includes(form['auth.type']);
const rest = ofType('rest');
const hasResults = (form) => rest(form) && form.eachResult;
export const heading = (label, when) => ({ name: label, label, type: 'heading', when });

/** Each kind of credentials, with the auth types that take it. */
export const CREDENTIALS = [
  { name: 'token', label: 'Token', type: 'password', takenBy: ['bearer', 'header'] },
  { name: 'username', label: 'User name', takenBy: ['basic'] },
  { name: 'password', label: 'Password', type: 'password', takenBy: ['basic'] },
  { name: 'clientId', label: 'Client id', takenBy: ['oauth2'] },
  { name: 'clientSecret', label: 'Client secret', type: 'password', takenBy: ['oauth2'] },
  { name: 'refreshToken', label: 'Refresh token', type: 'password', takenBy: ['oauth2'] },
];

/** Some APIs take their key as the user name, with an empty password. Where one is stored, a blank keeps it. */
export function wholeCredentials(typed, keepsPassword) {
  const emptied = typed?.password === null || (typed?.username && !typed.password && !keepsPassword);
  return emptied ? { ...typed, password: '' } : typed;
}

const hasPassword = (action) => action?.hasCredentials && action.auth?.type === 'basic';

/** Rows where they can hold the template, which one that is an array, say, they can't. */
export const template = (given) =>
  given == null || fitsRows(given) ? { type: 'pairs', typed: true, nested: true, examples: ['Field', '{{item.name}}'] } : { type: 'json' };

function requestFields(field, existing) {
  const methods = [...new Set([...METHODS, existing?.method ?? 'POST'])];
  const sendsBody = (form) => rest(form) && form.method !== 'GET' && form.bodyFormat !== 'none';
  return [
    heading('Request', ofType('http', 'rest')),
    field('url', 'Address', {
      wide: true,
      required: true,
      hint: "Start it with {{baseUrl}} for each tenant's own host.",
      when: ofType('http', 'rest'),
    }),
    field('method', 'Method', {
      options: methods,
      when: rest,
      hint: 'The path, query, headers and body take {{item.field}}, {{id}}, {{index}}, {{attempt}}, {{round}} and {{tenant}}. {{item.field?}} leaves a blank one out.',
    }),
    field('bodyFormat', 'Body format', {
      options: [
        ['json', 'JSON'],
        ['form', 'Form'],
        ['none', 'No body'],
      ],
      when: rest,
    }),
    { name: 'secret', label: 'Signing secret', type: 'password', stored: existing?.hasSecret, when: ofType('http') },
    field('headers', 'Headers', {
      type: 'pairs',
      hint: existing && 'A hidden value is kept. Empty a name to remove its row.',
      when: ofType('http', 'rest', 'email'),
    }),
    field('body', 'Body', {
      ...template(existing?.body),
      when: sendsBody,
      hint: 'With no rows the item is sent as it is. Write a.b for a field within a field, "5" for the text 5, and {{items}} for a batch.',
    }),
    field('itemBody', 'Each item of a batch', {
      ...template(existing?.itemBody),
      when: (form) => rest(form) && (form.batchSize > 1 || existing?.itemBody),
    }),
    heading('Message', ofType('email')),
    field('from', 'From', { required: true, when: ofType('email') }),
    field('to', 'To', { required: true, when: ofType('email'), hint: 'Such as {{item.name}} <{{item.email}}>.' }),
    field('subject', 'Subject', { required: true, wide: true, when: ofType('email') }),
    field('text', 'Text', { type: 'lines', when: ofType('email') }),
    field('html', 'HTML', { type: 'lines', when: ofType('email'), hint: 'A message has a text, HTML or both.' }),
    field('settings', 'Settings', { ...template(existing?.settings), examples: undefined, when: ofType('java') }),
  ];
}

export const credentialFields = (field, existing, others) => [
  heading('Credentials', ofType('http', 'rest', 'java')),
  field('credentialsOf', 'Uses the credentials of', { options: [['', 'Its own'], ...others], when: ofType('http', 'rest', 'java') }),
  field('allowedHosts', 'Hosts that tenants may name', {
    value: existing?.allowedHosts?.join(' '),
    when: ownsCredentials,
    hint: 'For {{baseUrl}}, between spaces, such as *.crm.example.',
  }),
  field('auth.type', 'Signs in with', {
    options: AUTH_TYPES,
    when: ownsCredentials,
    hint: 'Credentials set here serve the tenants that have none of their own.',
  }),
  field('auth.header', 'Header for the token', { when: signsIn('header', 'oauth2'), hint: 'OAuth2 sends a bearer token without it.' }),
  field('auth.tokenUrl', 'Token address', { required: true, wide: true, when: signsIn('oauth2') }),
  field('auth.scope', 'Scope', { when: signsIn('oauth2') }),
  field('auth.params', 'Further fields of the token request', {
    type: 'pairs',
    examples: ['audience', 'https://api.example'],
    when: signsIn('oauth2'),
  }),
  field('auth.clientAuthentication', 'Client id and secret go', {
    options: [
      ['basic', 'In a header'],
      ['body', 'In the body'],
    ],
    when: signsIn('oauth2'),
  }),
  ...CREDENTIALS.map(({ name, takenBy, ...shown }) => ({
    ...shown,
    name: `credentials.${name}`,
    when: signsIn(...takenBy),
    ...(name === 'password' && hasPassword(existing) ? { stored: true } : { hint: existing?.hasCredentials && KEPT }),
  })),
  {
    name: 'credentials.baseUrl',
    label: 'Shared baseUrl',
    when: (form) => ownsCredentials(form) && form.url?.includes('baseUrl'),
    hint: existing?.hasCredentials && KEPT,
  },
  existing?.hasCredentials && { name: 'dropCredentials', label: 'Delete the shared credentials', type: 'checkbox', when: ownsCredentials },
  field('secrets', 'Other secrets', {
    type: 'pairs',
    secret: true,
    hint: 'A template takes one as {{secrets.name}}.',
    when: ofType('rest', 'email', 'java'),
  }),
];

const replyFields = (field, existing) => [
  heading('Reply', ofType('http', 'rest')),
  field('replies', 'Rules for replies', { type: 'json', when: ofType('http', 'rest'), hint: RULES }),
  field('succeedsWhen', 'Succeeds when', {
    type: 'pairs',
    typed: true,
    examples: ['/ok', 'true'],
    when: rest,
    hint: 'Besides a 2xx status, each of these places in the reply must have its value.',
  }),
  field('keep', 'Keep for a later group', {
    type: 'pairs',
    examples: ['id', '/data/id'],
    when: rest,
    hint: 'A field, and its place in the reply.',
  }),
  field('errorFrom', 'Reason for a failure', { when: rest, hint: 'Its place in the reply, such as /error/message.' }),
  { name: 'eachResult', label: 'The reply has a result for each item', type: 'checkbox', value: Boolean(existing?.results), when: rest },
  field('results.from', 'List of results', { when: hasResults, hint: 'Such as /results; blank if the reply is the list.' }),
  field('results.errorFrom', "Reason for an item's failure", { when: hasResults }),
  field('results.succeedsWhen', 'An item succeeds when', { type: 'pairs', typed: true, examples: ['/success', 'true'], when: hasResults }),
  field('results.keyFrom', 'Where a result names its item', { when: hasResults, hint: 'Blank if the results are in order.' }),
  field('results.key', 'What it names the item by', { when: hasResults, hint: 'Such as {{item.email}}; blank for its place from 0.' }),
  field('results.failuresFrom', 'Separate list of failures', { when: hasResults, hint: 'Such as /errors.' }),
  field('results.replies', 'Rules for each result', { type: 'json', when: hasResults }),
  field('results.onlyFailures', 'Only failures are listed', { type: 'checkbox', when: hasResults }),
];

const runFields = (field, resources) => [
  heading('Running'),
  field('timeout', 'Timeout', { hint: 'Such as 30s.' }),
  field('maxAttempts', 'Most attempts', { type: 'number' }),
  field('retry.firstDelay', 'First wait before a retry', { hint: 'It doubles with each attempt.' }),
  field('retry.maxDelay', 'Longest wait before a retry'),
  field('maxWait', 'Longest wait for a limit', { hint: 'Being told to wait spends no attempt for this long, 24h unless stated.' }),
  field('orderBy', 'Keep in order by', { hint: 'A field. Items with the same value run one at a time.' }),
  field('resourceKey', 'Resource', { suggestions: resources, hint: 'Actions with one resource share its limits.' }),
  field('itemSchema', 'Item schema', { type: 'json', hint: 'Optional. A JSON Schema that each item must match.' }),
];

/** A choice that was left to its default stays unstated. */
const stated = (value, usual, before) => (value === usual && before == null ? undefined : value);

export function registration({ javaType, eachResult, dropCredentials, ...form }, existing) {
  return {
    ...form,
    method: stated(form.method, 'POST', existing?.method),
    bodyFormat: stated(form.bodyFormat, 'json', existing?.bodyFormat),
    auth: form.auth && {
      ...form.auth,
      clientAuthentication: stated(form.auth.clientAuthentication, 'basic', existing?.auth?.clientAuthentication),
    },
    type: javaType ?? form.type,
    allowedHosts: form.allowedHosts?.split(/[\s,]+/).filter(Boolean),
    secrets: ofType('http', 'pull')(form) ? undefined : (form.secrets ?? (existing?.secrets && {})),
    credentials: dropCredentials ? null : wholeCredentials(form.credentials, hasPassword(existing)),
    results: eachResult
      ? { from: '', ...form.results, onlyFailures: stated(form.results?.onlyFailures, false, existing?.results?.onlyFailures) }
      : undefined,
  };
}

/** Tenants that it already names stay on offer, even if they are gone. */
export const tenantOptions = async (existing) => [
  ['*', 'Every tenant'],
  ...new Set([...(await tenantNames()), ...(existing?.tenants ?? []).filter((name) => name !== '*')]),
];

/** Makes fields that start with what `existing` has under their dotted names. */
export const fieldOf = (existing) => (name, label, more) => ({
  name,
  label,
  value: name.split('.').reduce((object, step) => object?.[step], existing),
  ...more,
});

export async function startFromRecipe() {
  const recipes = await (await fetch(new URL('../../../recipes.json', import.meta.url))).json();
  ask({
    title: 'Start from a recipe',
    text: 'It fills in the form for one call of that API, which you can then change.',
    fields: [{ name: 'api', label: 'API', options: Object.keys(recipes) }],
    submit: 'Continue',
    action: (chosen) => editAction(undefined, recipes[chosen.api]),
  });
}

export async function editAction(listed, recipe) {
  const stored = listed && (await api().get(path`/admin/actions/${listed.name}`));
  const existing = stored ?? recipe;
  const tenants = await tenantOptions(existing);
  const actions = await api().items('/admin/actions');
  const resources = [...new Set(actions.map(({ resourceKey }) => resourceKey))];
  const connected = actions.filter((one) => 'hasCredentials' in one && one.name !== stored?.name).map(({ name }) => name);
  const field = fieldOf(existing);
  const type = existing?.type ?? 'http';
  const inJava = !['http', 'rest', 'email', 'pull'].includes(type);
  ask({
    title: stored ? `Edit ${stored.name}` : 'Add an action',
    fields: [
      nameField(stored),
      field('tenants', 'Tenants', { type: 'checks', options: tenants }),
      { name: 'type', label: 'Type', options: TYPES, value: inJava ? 'java' : type },
      field('batchSize', 'Batch size', { type: 'number', hint: 'Items in a request.' }),
      { name: 'javaType', label: 'Name of the type', required: true, value: inJava ? type : '', when: ofType('java') },
      ...requestFields(field, existing),
      ...credentialFields(field, existing, connected),
      ...replyFields(field, existing),
      ...runFields(field, resources),
    ],
    action: ({ name, ...form }) => api().save(path`/admin/actions/${name}`, registration(form, existing), stored),
  });
}
