class Buffer:
    def __init__(self, size: int) -> None:
        self.size = size
        self.items: list[object] = []

    def put(self, item: object) -> None:
        self.items.append(item)

    def get(self) -> object:
        return self.items.pop(0)
