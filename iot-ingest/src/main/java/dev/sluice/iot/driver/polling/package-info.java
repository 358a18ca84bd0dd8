/** The poller role: leases links, gives each a thread, polls its devices on time and reports how they are. */
@NullMarked
package dev.sluice.iot.driver.polling;

import org.jspecify.annotations.NullMarked;
