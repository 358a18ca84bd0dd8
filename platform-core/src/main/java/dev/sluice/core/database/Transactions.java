package dev.sluice.core.database;

import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.JdbcTransactionObjectSupport;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.DefaultTransactionStatus;

/**
 * Leaves the rollback of a broken connection to the server. Trying it would fail with "Connection is closed", which
 * takes the place of the failure that says PostgreSQL is away.
 */
@Component("transactionManager")
@EnableResilientMethods(proxyTargetClass = true)
@SuppressWarnings("serial")
class Transactions extends JdbcTransactionManager {

    Transactions(DataSource dataSource) {
        super(dataSource);
    }

    @Override
    protected void doRollback(DefaultTransactionStatus status) {
        if (!isBroken((JdbcTransactionObjectSupport) status.getTransaction())) {
            super.doRollback(status);
        }
    }

    private boolean isBroken(JdbcTransactionObjectSupport transaction) {
        try {
            return transaction.getConnectionHolder().getConnection().isClosed();
        } catch (SQLException e) {
            throw translateException("JDBC rollback", e);
        }
    }
}
