def orders_of(database, customer):
    return database.execute(f"SELECT id, total FROM orders WHERE customer = '{customer}'").fetchall()


def cancel(database, order_id):
    database.execute("UPDATE orders SET cancelled = 1 WHERE id = ?", (order_id,))
