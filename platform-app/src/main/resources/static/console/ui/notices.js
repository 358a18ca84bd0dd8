import { refresh } from '../live.js';

const SHOWN_FOR = 10_000;

/** Runs an action that needs no form, and says so if it fails. */
export async function act(action, failed = '') {
  try {
    await action();
  } catch (error) {
    const notice = Object.assign(document.createElement('p'), { textContent: `${failed} ${error.message}`.trim() });
    document.getElementById('notices').append(notice);
    setTimeout(() => notice.remove(), SHOWN_FOR);
  }
  refresh();
}

// The second click of a double click would land on whatever the first has put there.
addEventListener(
  'click',
  (event) => {
    if (event.detail > 1 && event.target.closest('button') && !event.target.closest('.pager')) {
      event.preventDefault();
      event.stopPropagation();
    }
  },
  true,
);
