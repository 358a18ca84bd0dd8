import { query } from './api.js';
import { session } from './session.js';

// The address is #/section/name?parameters. Parameters hold what a link, Back and a reload should keep.

export const place = () => location.hash.replace(/\?.*/, '');

export const parameters = () => new URLSearchParams(location.hash.replace(/^[^?]*/, ''));

/** Changes some parameters without leaving the page. A null or empty one is removed. */
export function keep(changes) {
  const now = parameters();
  const kept = Object.fromEntries([...now.keys()].map((name) => [name, now.getAll(name)]));
  history.replaceState(null, '', `${place() || '#/'}${query({ ...kept, ...changes })}`);
  session.onChange();
}

/** The names in the address. One that can't be decoded stays as it is, and then names nothing. */
export const names = () =>
  place()
    .split('/')
    .slice(1)
    .map((name) => {
      try {
        return decodeURIComponent(name);
      } catch {
        return name;
      }
    });

/** Like useState, for a value that the address keeps. */
export const kept = (name, initial = '') => [parameters().get(name) ?? initial, (value) => keep({ [name]: value })];
