/** What every route shares: parameters, problems and the OpenAPI document. */
@NullMarked
package dev.sluice.app.web;

import org.jspecify.annotations.NullMarked;
