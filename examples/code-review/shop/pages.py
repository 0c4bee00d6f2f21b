PAGE_SIZE = 20


def pages(products):
    """All the products, a page at a time."""
    count = len(products) // PAGE_SIZE
    return [products[number * PAGE_SIZE : (number + 1) * PAGE_SIZE] for number in range(count)]
