import js from '@eslint/js';
import globals from 'globals';

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      'no-unused-vars': ['error', { ignoreRestSiblings: true }],
      'prefer-const': 'error',
      // A forgotten import of one of these would silently mean the window's.
      'no-restricted-globals': ['error', 'name', 'status', 'open', 'close', 'event', 'length', 'top'],
    },
  },
];
