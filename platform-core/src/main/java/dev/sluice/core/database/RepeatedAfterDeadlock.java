package dev.sluice.core.database;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.dao.PessimisticLockingFailureException;
import org.springframework.resilience.annotation.Retryable;

/**
 * For a method that is one whole transaction, and locks many rows which the pipeline locks in another order. PostgreSQL
 * then undoes one of the two, and the pipeline repeats its own work anyway.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@Retryable(includes = PessimisticLockingFailureException.class, delay = 100)
public @interface RepeatedAfterDeadlock {}
