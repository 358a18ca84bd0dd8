import { api } from '../../api.js';

const bare = (name) => name.replace(/\?$/, '');

/** The choice of a source, and the parameters of whichever is chosen. `none` labels the choice of no source, if there is one. */
export async function sourceFields(existing, none) {
  const sources = await api().items('/sources');
  const names = [...new Set([...sources.map(({ name }) => name), existing?.source].filter(Boolean))];
  const parameters = sources.flatMap((source, place) =>
    source.params.map((name) => ({
      name: `params${place}.${bare(name)}`,
      label: bare(name),
      required: !name.endsWith('?'),
      value: source.name === existing?.source ? existing.params?.[bare(name)] : undefined,
      when: (form) => form.source === source.name,
    })),
  );
  /** A value that was not changed keeps its type. */
  const paramsIn = (form) =>
    Object.fromEntries(
      Object.entries(form[`params${sources.findIndex(({ name }) => name === form.source)}`] ?? {})
        .filter(([, value]) => value != null)
        .map(([name, value]) => [name, String(existing?.params?.[name]) === value ? existing.params[name] : value]),
    );
  const choice = {
    name: 'source',
    label: 'Source',
    options: none ? [['', none], ...names] : names,
    required: !none,
    value: existing?.source,
  };
  return { fields: names.length > 0 || !none ? [choice, ...parameters] : [], paramsIn };
}
