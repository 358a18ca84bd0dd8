/** What tests share: real servers, the real jar as a process, an API client and an HTTP target. */
@NullMarked
package dev.sluice.testing;

import org.jspecify.annotations.NullMarked;
